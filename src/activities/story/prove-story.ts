import path from 'node:path';
import type { Reply } from '../../domain/agent-reply.ts';
import type { Work } from '../../domain/code-change.ts';
import type { CheckResult, Gate, TestGate } from '../../domain/evidence.ts';
import type { RejectionSummary } from '../../domain/repair-policy.ts';
import { type FiledStory, HOME_REPOSITORY } from '../../domain/story.ts';
import { describeTests } from '../../domain/test-results.ts';
import { bullets, clip } from '../../domain/text.ts';
import type { EvidenceFile } from '../../domain/workflow-messages.ts';
import { prove } from '../../gates/index.ts';
import { filesRunBy } from '../../gates/test-changes/files-run-by-commands.ts';
import { stack } from '../../repository/git/stack-stories.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import { runHooks } from '../hooks.ts';
import { flagsOfRemarks } from '../remarks.ts';
import { checksPassedBefore } from '../run/prove-base.ts';
import { masked, RepositoryStep, type StepContext } from '../step.ts';

export interface StoryWork {
  id: string;
  attempt: number;
  work: Work;
}

interface ProofRequest extends StoryWork, Pick<Reply, 'changesTests'> {
  waived: (Gate | TestGate)[];
  beforeConflict?: Work;
}

export type MergeHookResult =
  { kind: 'passed' } | { kind: 'blocked'; setback: RejectionSummary } | { kind: 'ask'; question: string };

/** Runs the gates and the checks on the story's own base, where nothing that fails is another story's fault. */
export async function proveStory(
  context: StepContext,
  { id, attempt, work, ...request }: ProofRequest,
): Promise<{ setback?: RejectionSummary; proof: EvidenceFile }> {
  const { story, repo } = await context.run.story(id);
  const step = context.in(repo);
  const { settings, git } = repo;
  const stacked = await step.oncePerTry('stacked', () => stackAlone(repo, story, work));
  const proof = await prove({
    ...request,
    story,
    work,
    stacked,
    settings,
    pinnedFiles: [...pinnedFilesOf(step), ...(await judgingScriptsOf(step, work.base))],
    wantsNotes: settings.steps.includes('qa'),
    commits: git.commits,
    runner: step.runner('story', work.base, checksPassedBefore(step, [story])),
  });
  proof.flags.push(...(await flagsOfRemarks(step, story, work)));
  await step.recordProof({ of: 'story', story: id, attempt, base: work.base, commit: work.commit, ...proof });
  const findings = bullets([
    ...proof.checks.map(describeCheck),
    ...describeTests(proof),
    ...proof.notes,
    ...proof.notMeasured,
  ]);
  return {
    setback: proof.rejection && (await step.setback(proof.rejection)),
    proof: await step.writeEvidence('proof', findings),
  };
}

export async function runMergeHook(
  context: StepContext,
  { id, attempt, work }: StoryWork,
): Promise<MergeHookResult> {
  const { story, repo } = await context.run.story(id);
  const step = context.in(repo);
  const { base } = work;
  const commit = await step.oncePerTry('stacked', () => stackAlone(repo, story, work));
  const event = { event: 'before-merge', story: id, title: story.title, attempt, base, commit } as const;
  const { rejection, ask } = await runHooks(step, event, { commit, base, lane: 'story' });
  if (!rejection) return ask ? { kind: 'ask', question: clip(masked(ask), 1500) } : { kind: 'passed' };
  await step.recordProof({
    of: 'story',
    story: id,
    attempt,
    base,
    commit: work.commit,
    checks: [],
    rejection,
  });
  return { kind: 'blocked', setback: await step.setback(rejection) };
}

/** The tree that the merge will make of it on an unmoved tip, so that the merge finds its checks cached. */
async function stackAlone(repo: OpenRepository, story: FiledStory, work: Work): Promise<string> {
  const stacking = { commitMessage: repo.settings.commitMessage, tick: repo.tick, sign: false };
  const [stacked] = await stack(repo.git, work.base, [{ story, work, summary: '' }], stacking);
  if (stacked?.kind !== 'stacked') throw new Error(`${story.id} does not apply to its own base`);
  return stacked.commit;
}

/** The backlog's documents are left out: a story may well update the design that it implements. */
function pinnedFilesOf({ run: { rules }, repo }: RepositoryStep): string[] {
  const files = Object.keys(rules.sources).map((file) => path.relative(repo.root, file));
  return files.filter((file) => !file.startsWith('..') && !(file in rules.backlog.documents));
}

/** Hooks and a goal's commands run from the stories' files, so a story that could edit one could judge itself. */
async function judgingScriptsOf({ run: { rules }, repo }: RepositoryStep, base: string): Promise<string[]> {
  const { hooks } = repo.settings;
  const { commits } = repo.git;
  const goal = rules.task.kind === 'goal' && repo.name === HOME_REPOSITORY ? rules.task : undefined;
  const blockingHooks = [...hooks['before-agent'], ...hooks['before-merge']].map(({ run }) => run);
  const commands = [...blockingHooks, goal?.until, goal?.metric?.run].filter((run) => run !== undefined);
  if (commands.length === 0) return [];
  const paths = new Set((await commits.listFiles(base)).map((file) => file.path));
  const { scripts } = await filesRunBy(commands, { paths, read: (file) => commits.readFile(base, file) });
  return [...scripts];
}

function describeCheck({ command, purpose, verdict }: CheckResult): string {
  return `\`${command}\`${purpose ? ` (${purpose})` : ''}: ${verdict}`;
}
