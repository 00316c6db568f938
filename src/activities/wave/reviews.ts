import type { Work } from '../../domain/change.ts';
import { passed } from '../../domain/evidence.ts';
import type { Delivery, Exhibit } from '../../domain/protocol.ts';
import type { Finding } from '../../domain/reply.ts';
import { bullets, fenced, oneLine } from '../../domain/text.ts';
import { checksFor, rejectionOf } from '../../gates/index.ts';
import { defer, keyOf } from '../../records/ledger.ts';
import { FIX_BACKLOG } from '../../records/made-backlogs.ts';
import { reviewed, storyKey } from '../../records/reviewed.ts';
import type { Site } from '../../site/site.ts';
import { describeCriteria, documentsOf } from '../describe.ts';
import { History } from '../history.ts';
import type { StepContext } from '../step.ts';
import { fileFixes, type Findings, fixesFor } from './fixes.ts';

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
  const red = checks.filter((check) => !passed(check));
  const missing = red.find(({ verdict }) => verdict === 'cannot-start');
  // Wave checks are not tried on the base, so this may be a slip in the settings, which no agent can mend.
  if (missing)
    throw new Error(`The wave check \`${missing.command}\` cannot start: ${oneLine(missing.output)}`);
  const inHand = red.length > 0 ? await step.once('in-hand', () => checksBeingFixed(step, scope)) : [];
  const fixes = red
    .filter(({ command }) => !inHand.includes(command))
    .map((check) => {
      const { summary, detail } = rejectionOf(check);
      return {
        title: `Make the wave check pass: ${check.command}`,
        body: detail,
        criteria: [{ text: `No longer: ${summary}`, check: check.command }],
      };
    });
  const findings = await fileFixes(step, scope, fixes);
  if (!site.settings.steps.includes('review')) await recordReview(step, scope);
  return findings;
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
  const standing = review.upheld ? confirmed : [];
  // Whoever confirms a finding words it anew, so only the file tells which one it is.
  const overruled = raised.filter(({ file }) => !standing.some((finding) => finding.file === file));
  const { records } = (await step.run.site(review.repository)).repository;
  await defer(records, `review of wave ${review.wave}, overruled`, overruled);
  const findings = await fileFixes(step, review, fixesFor(standing));
  await recordReview(step, review);
  return findings;
}

/** What a panel's members object to, with each finding once. */
export async function mergeObjections(step: StepContext, objections: Exhibit[]): Promise<Exhibit> {
  const seen = new Set<string>();
  const isNew = (line: string): boolean => {
    const key = keyOf({ summary: line.replace(/:\d+:/, ':') });
    return !seen.has(key) && Boolean(seen.add(key));
  };
  const lines = (await step.run.read(objections)).split('\n');
  return step.exhibit('objections', lines.filter((line) => !line.startsWith('- ') || isNew(line)).join('\n'));
}

export async function exhibitWave(step: StepContext, landed: Delivery[]): Promise<Exhibit> {
  const share = Math.max(Math.floor(CHUNK_CHARACTERS / landed.length), 2000);
  const texts = await Promise.all(landed.map((delivery) => describeLanded(step, delivery, share)));
  return step.exhibit('wave', texts.join('\n\n'));
}

async function recordReview({ run }: StepContext, { stories }: Scope): Promise<void> {
  const keys = await Promise.all(stories.map(async ({ id }) => storyKey((await run.story(id)).story)));
  await reviewed.update(await run.records(), 'Record a review', (known) => [...new Set([...known, ...keys])]);
}

/** Waves overlap, so another may have met the same red check. A second fix would find nothing to change. */
async function checksBeingFixed({ run }: StepContext, { repository, tip }: Scope): Promise<string[]> {
  const history = await History.read(run, { [repository]: tip });
  return (await run.addedStories())
    .filter(
      (story) => story.backlog === FIX_BACKLOG && story.repository === repository && !history.holds(story),
    )
    .flatMap(({ criteria }) => criteria.flatMap(({ check }) => check ?? []));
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

function baseOf({ repository }: Site, stories: Delivery[]): Promise<string> {
  return repository.commits.before(stories.map(({ commit }) => commit));
}
