import type { Finding } from '../../domain/agent-reply.ts';
import type { Work } from '../../domain/code-change.ts';
import { passed } from '../../domain/evidence.ts';
import { bullets, fenced, oneLine } from '../../domain/text.ts';
import type { EvidenceFile, StoryCommit } from '../../domain/workflow-messages.ts';
import { checksFor, rejectionOf } from '../../gates/index.ts';
import { FIX_BACKLOG } from '../../repository/records/generated-backlogs.ts';
import { defer, findingKey } from '../../repository/records/ledger.ts';
import { reviewed, storyKey } from '../../repository/records/reviewed-stories.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import { LandedStories } from '../landed-stories.ts';
import type { StepContext } from '../step.ts';
import { describeCriteria, documentsOf } from '../story-markdown.ts';
import { fileFixes, fixesFor, type FixStories } from './fix-stories.ts';

/** What a wave has landed in one repository since it was last looked at. */
interface Scope {
  wave: string;
  repository: string;
  tip: string;
  stories: StoryCommit[];
}

interface Review extends Scope {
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

/** A red wave check becomes a fix story, which that same check decides. */
export async function checkWave(context: StepContext, scope: Scope): Promise<FixStories> {
  const { wave, repository, tip } = scope;
  const repo = await context.run.repository(repository);
  const step = context.in(repo);
  const base = await baseOf(repo, scope.stories);
  const changed = await repo.git.commits.changedPaths(base, tip);
  const commands = checksFor({ ...repo.settings, checks: repo.settings.waveChecks }, changed, []);
  const checks = await step.check('checks', {
    lane: 'story',
    commit: tip,
    base,
    checks: commands,
    all: true,
  });
  await step.recordProof({ of: 'wave', wave, base, commit: tip, checks });
  const red = checks.filter((check) => !passed(check));
  const missing = red.find(({ verdict }) => verdict === 'cannot-start');
  // Wave checks are not tried on the base, so this may be a slip in the settings, which no agent can mend.
  if (missing)
    throw new Error(`The wave check \`${missing.command}\` cannot start: ${oneLine(missing.output)}`);
  const beingFixed = red.length > 0 ? await step.once('in-hand', () => checksBeingFixed(step, scope)) : [];
  const fixes = red
    .filter(({ command }) => !beingFixed.includes(command))
    .map((check) => {
      const { summary, detail } = rejectionOf(check);
      return {
        title: `Make the wave check pass: ${check.command}`,
        body: detail,
        criteria: [{ text: `No longer: ${summary}`, check: check.command }],
      };
    });
  const findings = await fileFixes(step, repository, fixes);
  if (!repo.settings.steps.includes('review')) await recordReview(step, scope);
  return findings;
}

/** Lays out the stories with their diffs, in as few pieces as a reviewer can take in. */
export async function chunkReview(step: StepContext, { repository, tip, stories }: Scope): Promise<Chunk[]> {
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
      work: { base: await baseOf(repo, stories), commit: tip },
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
  const findings = await fileFixes(step, review.repository, fixesFor(upheld));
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

async function recordReview({ run }: StepContext, { stories }: Scope): Promise<void> {
  const keys = (await run.stories(stories.map(({ id }) => id))).map(storyKey);
  await reviewed.update(await run.records(), 'Record a review', (known) => [...new Set([...known, ...keys])]);
}

/** Waves overlap, so another may have met the same red check. A second fix would find nothing to change. */
async function checksBeingFixed({ run }: StepContext, { repository, tip }: Scope): Promise<string[]> {
  const history = await LandedStories.read(run, { [repository]: tip });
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
  return [...new Map(findings.map((finding) => [findingKey(finding), finding])).values()];
}

async function describeLanded(
  { run }: StepContext,
  { id, commit }: StoryCommit,
  maxBytes: number,
): Promise<string> {
  const { story, repo } = await run.story(id);
  const diff = await repo.git.commits.patch(`${commit}^`, commit, { maxBytes });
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

async function specsOf({ run }: StepContext, landed: StoryCommit[]): Promise<string> {
  const stories = await run.stories(landed.map(({ id }) => id));
  const checklist = [...new Set(stories.flatMap((story) => story.checklist))];
  const documents = documentsOf(run, [...new Set(stories.flatMap(({ context }) => context))]);
  return [checklist.length > 0 && `### Scenarios to go through\n\n${bullets(checklist)}`, documents]
    .filter(Boolean)
    .join('\n\n');
}

function baseOf({ git }: OpenRepository, stories: StoryCommit[]): Promise<string> {
  return git.commits.before(stories.map(({ commit }) => commit));
}
