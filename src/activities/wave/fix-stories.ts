// Fix stories. They are kept in the records until they land, so an open finding outlives its run.
import { describeFinding, type Finding } from '../../domain/agent-reply.ts';
import { type FiledStory, HOME_REPOSITORY, newStory, type Story } from '../../domain/story.ts';
import { bullets, oneLine } from '../../domain/text.ts';
import type { EvidenceFile, StoryCommit, StoryOutline } from '../../domain/workflow-messages.ts';
import { FIX_BACKLOG } from '../../repository/records/generated-backlogs.ts';
import { defer } from '../../repository/records/ledger.ts';
import { addPending, dropPending } from '../../repository/records/pending-stories.ts';
import { storyKey } from '../../repository/records/story-key.ts';
import { digest } from '../../system/files.ts';
import { masked, type StepContext } from '../step.ts';
import { outlineOf } from '../story-outline.ts';

export interface FixStories {
  /** The new stories. */
  seeds: StoryOutline[];
  summary?: string;
  evidence?: EvidenceFile;
}

type Fix = Pick<Story, 'title' | 'body' | 'criteria'>;

/** One story for each file, since two that fix the same file would only conflict. */
export function fixesFor(findings: Finding[]): Fix[] {
  return [...new Set(findings.map(({ file }) => file))].map((file) => {
    const own = findings.filter((finding) => finding.file === file);
    return {
      title: `Fix: ${oneLine(own[0]?.summary ?? '', 64)}`,
      body: `A review of work that has landed found this. Put it right, and change nothing else.\n\n${bullets(own.map(describeFinding))}`,
      criteria: own.map((finding) => ({
        text: `This no longer holds: ${oneLine(describeFinding(finding), 1000)}`,
      })),
    };
  });
}

export async function fileFixes(
  step: StepContext,
  repository: string,
  fixes: Fix[],
  landed: StoryCommit[] = [],
): Promise<FixStories> {
  if (fixes.length === 0) return { seeds: [] };
  const { run } = step;
  const about = (await run.stories(landed.map(({ id }) => id))).map(storyKey);
  const stories = fixes.map((fix): FiledStory => {
    const hash = digest(`${step.holders.step}\n${fix.title}\n${fix.body}`);
    return {
      ...newStory({ ...fix, id: `FIX-${hash.slice(0, 6)}`, hash, repository, priority: 0 }),
      backlog: FIX_BACKLOG,
      about: about.length > 0 ? about : undefined,
    };
  });
  await run.saveStories(stories);
  await addPending(await run.records(), run.project.branch, stories);
  const evidence = await step.writeEvidence('findings', fixes.map(({ body }) => body).join('\n\n'));
  return {
    seeds: stories.map(outlineOf),
    summary: oneLine(masked(fixes.map(({ title }) => title).join('; '))),
    evidence,
  };
}

export function addRequestedFix(
  step: StepContext,
  { text, repository = HOME_REPOSITORY }: { text: string; repository?: string },
): Promise<FixStories> {
  return fileFixes(step, repository, fixesFor([{ severity: 'blocking', summary: text }]));
}

/** With `text`, the fixes go ahead with a person's words. Without, that person has put them off. */
export async function settleFixes(
  { run }: StepContext,
  { ids, text }: { ids: string[]; text?: string },
): Promise<void> {
  const stories = await run.stories(ids);
  if (text !== undefined)
    return run.saveStories(stories.map((story) => ({ ...story, body: `${story.body}\n\n${text}` })));
  const records = await run.records();
  await defer(
    records,
    'review, put off by a person',
    stories.flatMap(({ criteria }) => criteria.map((criterion) => ({ summary: criterion.text }))),
  );
  await dropPending(records, run.project.branch, stories);
}
