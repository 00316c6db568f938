import type { Finding } from '../../domain/agent-reply.ts';
import type { Work } from '../../domain/code-change.ts';
import { bullets, fenced } from '../../domain/text.ts';
import type { EvidenceFile, StoryCommit } from '../../domain/workflow-messages.ts';
import { defer, findingKey } from '../../repository/records/ledger.ts';
import { reviewed } from '../../repository/records/reviewed-stories.ts';
import { storyKey } from '../../repository/records/story-key.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import type { StepContext } from '../step.ts';
import { describeCriteria, documentsOf } from '../story-markdown.ts';
import { fileFixes, fixesFor, type FixStories } from './fix-stories.ts';

/** What a wave has landed in one repository since it was last looked at. */
export interface WaveScope {
  wave: string;
  repository: string;
  tip: string;
  stories: StoryCommit[];
}

interface Review extends WaveScope {
  /** The steps that hold the reviewers' replies. */
  replies: number[];
  confirmation?: number;
  /** Whether the objections stand, after the vote and any confirmation. */
  upheld: boolean;
}

interface Chunk {
  material: EvidenceFile;
  work: Work;
  stories: StoryCommit[];
}

const CHUNK_CHARACTERS = 150_000;

/** Lays out the stories with their diffs, in as few pieces as a reviewer can take in. */
export async function chunkReview(
  step: StepContext,
  { repository, tip, stories }: WaveScope,
): Promise<Chunk[]> {
  const repo = await step.run.repository(repository);
  const groups: { stories: StoryCommit[]; text: string }[] = [];
  const texts = await Promise.all(stories.map((landed) => describeLanded(step, landed, CHUNK_CHARACTERS)));
  for (const [index, landed] of stories.entries()) {
    const text = texts[index] ?? '';
    const last = groups.at(-1);
    if (last && last.text.length + text.length <= CHUNK_CHARACTERS) {
      last.stories.push(landed);
      last.text += `\n\n${text}`;
    } else groups.push({ stories: [landed], text });
  }
  return Promise.all(
    groups.map(async (group, index) => ({
      material: await step.writeEvidence(
        `review-${index + 1}`,
        `${group.text}\n\n${await specsOf(step, group.stories)}`,
      ),
      work: { base: await baseOfWave(repo, stories), commit: tip },
      stories: group.stories,
    })),
  );
}

/** Merges the reviewers' blocking findings. Those that stand become fix stories, and the rest are deferred. */
export async function fileFindings(step: StepContext, review: Review): Promise<FixStories> {
  const raised = await blockingIn(step, review.replies);
  const confirmed =
    review.confirmation === undefined ? raised : await blockingIn(step, [review.confirmation]);
  const upheld = review.upheld ? confirmed : [];
  // Whoever confirms a finding words it anew, so only the file tells which one it is.
  const overruled = raised.filter(({ file }) => !upheld.some((finding) => finding.file === file));
  const { records } = (await step.run.repository(review.repository)).git;
  await defer(records, `review of wave ${review.wave}, overruled`, overruled);
  const findings = await fileFixes(step, review.repository, fixesFor(upheld), review.stories);
  await recordReview(step, review);
  return findings;
}

/** What a panel's members object to, with each finding once. */
export async function mergeObjections(step: StepContext, objections: EvidenceFile[]): Promise<EvidenceFile> {
  const seen = new Set<string>();
  const isNew = (line: string): boolean => {
    const key = findingKey({ summary: line.replace(/:\d+:/, ':') });
    return !seen.has(key) && Boolean(seen.add(key));
  };
  const lines = (await step.run.read(objections)).split('\n');
  return step.writeEvidence(
    'objections',
    lines.filter((line) => !line.startsWith('- ') || isNew(line)).join('\n'),
  );
}

export async function writeWaveEvidence(step: StepContext, landed: StoryCommit[]): Promise<EvidenceFile> {
  const share = Math.max(Math.floor(CHUNK_CHARACTERS / landed.length), 2000);
  const texts = await Promise.all(landed.map((story) => describeLanded(step, story, share)));
  return step.writeEvidence('wave', texts.join('\n\n'));
}

export async function recordReview({ run }: StepContext, { stories }: WaveScope): Promise<void> {
  const keys = (await run.stories(stories.map(({ id }) => id))).map(storyKey);
  await reviewed.update(await run.records(), 'Record a review', (known) => [...new Set([...known, ...keys])]);
}

async function blockingIn(step: StepContext, steps: number[]): Promise<Finding[]> {
  const records = await Promise.all(steps.map((number) => step.recordOf(number)));
  const findings = records.flatMap((record): Finding[] => {
    const reply = record?.kind === 'call' ? record.reply : undefined;
    const blocking = reply?.findings.filter(({ severity }) => severity === 'blocking') ?? [];
    // A no that lists nothing is still a no.
    return reply?.outcome === 'rejected' && blocking.length === 0
      ? [{ severity: 'blocking', summary: reply.summary }]
      : blocking;
  });
  return [...new Map(findings.map((finding) => [findingKey(finding), finding])).values()];
}

async function describeLanded(
  { run }: StepContext,
  { id, commit, revisions = [] }: StoryCommit,
  maxBytes: number,
): Promise<string> {
  const { story, repo } = await run.story(id);
  const share = { maxBytes: Math.floor(maxBytes / (1 + revisions.length)) };
  const changes = [commit, ...revisions].map(async (each) => {
    const diff = await repo.git.commits.patch(`${each}^`, each, share);
    return `${each === commit ? 'Commit' : 'Revised on request, in commit'} ${each}:\n\n${fenced(diff, 'diff')}`;
  });
  return [`### ${id}: ${story.title}`, story.body, describeCriteria(story), ...(await Promise.all(changes))]
    .filter(Boolean)
    .join('\n\n');
}

async function specsOf({ run }: StepContext, landed: StoryCommit[]): Promise<string> {
  const stories = await run.stories(landed.map(({ id }) => id));
  const checklist = [...new Set(stories.flatMap((story) => story.checklist))];
  const documents = documentsOf(run, [...new Set(stories.flatMap(({ context }) => context))]);
  return [checklist.length > 0 && `### Scenarios to go through\n\n${bullets(checklist)}`, documents]
    .filter(Boolean)
    .join('\n\n');
}

export function baseOfWave({ git }: OpenRepository, stories: StoryCommit[]): Promise<string> {
  return git.commits.before(stories.map(({ commit }) => commit));
}
