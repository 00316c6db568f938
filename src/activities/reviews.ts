import type { Work } from '../domain/change.ts';
import { passed } from '../domain/evidence.ts';
import type { Delivery, Exhibit } from '../domain/protocol.ts';
import type { Finding } from '../domain/reply.ts';
import { fenced } from '../domain/text.ts';
import { checksFor, rejectionOf } from '../gates/index.ts';
import { git } from '../git/git.ts';
import { defer, keyOf } from '../records/ledger.ts';
import { reviewed, storyKey } from '../records/reviewed.ts';
import type { Site } from '../site/site.ts';
import { bullets, describeCriteria, documentsOf } from './calls/prompt.ts';
import { fileFixes, type Findings, fixesFor } from './fixes.ts';
import type { StepContext } from './step.ts';

/** What a wave has landed in one repository since it was last looked at. */
export interface Scope {
  wave: string;
  repository: string;
  tip: string;
  stories: Delivery[];
}

export interface Review extends Scope {
  /** The steps that hold the reviewers' replies. */
  replies: number[];
  confirmation?: number;
  /** Whether the objections stand, after the vote and any confirmation. */
  upheld: boolean;
}

interface Chunk {
  material: Exhibit;
  work: Work;
  stories: Delivery[];
}

const CHUNK_CHARACTERS = 150_000;

/** A red wave check becomes a fix story, which that same check decides. */
export async function checkWave(step: StepContext, scope: Scope): Promise<Findings> {
  const { wave, repository, tip } = scope;
  const site = await step.run.site(repository);
  const base = await baseOf(site, scope.stories);
  const changed = await site.repository.commits.changedPaths(base, tip);
  const commands = checksFor({ ...site.settings, checks: site.settings.waveChecks }, changed, []);
  const checks = await step.check(site, 'checks', {
    lane: 'story',
    commit: tip,
    base,
    checks: commands,
    all: true,
  });
  await step.recordProof({ of: 'wave', wave, repository, base, commit: tip, checks });
  const fixes = checks
    .filter((check) => !passed(check))
    .map((check) => {
      const { summary, detail } = rejectionOf(check);
      return {
        title: `Make the wave check pass: ${check.command}`,
        body: detail,
        criteria: [{ text: `No longer: ${summary}`, check: check.command }],
      };
    });
  return fileFixes(step, scope, fixes);
}

/** Lays out the stories with their diffs, in as few pieces as a reviewer can take in. */
export async function chunkReview(step: StepContext, { repository, tip, stories }: Scope): Promise<Chunk[]> {
  const site = await step.run.site(repository);
  const groups: { stories: Delivery[]; text: string }[] = [];
  const texts = await Promise.all(
    stories.map((delivery) => describeLanded(step, delivery, CHUNK_CHARACTERS)),
  );
  for (const [index, delivery] of stories.entries()) {
    const text = texts[index] ?? '';
    const last = groups.at(-1);
    if (last && last.text.length + text.length <= CHUNK_CHARACTERS) {
      last.stories.push(delivery);
      last.text += `\n\n${text}`;
    } else groups.push({ stories: [delivery], text });
  }
  return Promise.all(
    groups.map(async (group, index) => ({
      material: await step.exhibit(
        `review-${index + 1}`,
        `${group.text}\n\n${await specsOf(step, group.stories)}`,
      ),
      work: { base: await baseOf(site, stories), commit: tip },
      stories: group.stories,
    })),
  );
}

/** Merges the reviewers' blocking findings. Those that stand become fix stories, and the rest are deferred. */
export async function fileFindings(step: StepContext, review: Review): Promise<Findings> {
  const raised = await blockingIn(step, review.replies);
  const confirmed =
    review.confirmation === undefined ? raised : await blockingIn(step, [review.confirmation]);
  const records = await step.run.records();
  if (!review.upheld) await defer(records, `review of wave ${review.wave}, overruled`, raised);
  const findings = await fileFixes(step, review, review.upheld ? fixesFor(confirmed) : []);

  const keys = await Promise.all(
    review.stories.map(async ({ id }) => storyKey((await step.run.story(id)).story)),
  );
  await reviewed.update(records, 'Record a review', (known) => [...new Set([...known, ...keys])]);
  return findings;
}

export async function exhibitWave(step: StepContext, landed: Delivery[]): Promise<Exhibit> {
  const share = Math.max(Math.floor(CHUNK_CHARACTERS / landed.length), 2000);
  const texts = await Promise.all(landed.map((delivery) => describeLanded(step, delivery, share)));
  return step.exhibit('wave', texts.join('\n\n'));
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
  return [...new Map(findings.map((finding) => [keyOf(finding), finding])).values()];
}

async function describeLanded(
  { run }: StepContext,
  { id, commit }: Delivery,
  maxBytes: number,
): Promise<string> {
  const { story, site } = await run.story(id);
  const diff = await site.repository.commits.patch(`${commit}^`, commit, { maxBytes });
  return [
    `### ${id}: ${story.title}`,
    story.body,
    describeCriteria(story),
    `Commit ${commit}:`,
    fenced(diff, 'diff'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

async function specsOf({ run }: StepContext, deliveries: Delivery[]): Promise<string> {
  const stories = await Promise.all(deliveries.map(async ({ id }) => (await run.story(id)).story));
  const checklist = [...new Set(stories.flatMap((story) => story.checklist))];
  const documents = documentsOf(run, [...new Set(stories.flatMap(({ context }) => context))]);
  return [checklist.length > 0 && `### Scenarios to go through\n\n${bullets(checklist)}`, documents]
    .filter(Boolean)
    .join('\n\n');
}

/** The commit before the first of them to land. */
function baseOf({ repository }: Site, stories: Delivery[]): Promise<string> {
  const parents = stories.map(({ commit }) => `${commit}^`);
  return git(['merge-base', '--octopus', '--end-of-options', ...parents], { cwd: repository.gitDir });
}
