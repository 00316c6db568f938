import path from 'node:path';
import type { Work } from '../../domain/change.ts';
import type { CheckResult, Gate } from '../../domain/evidence.ts';
import type { Exhibit } from '../../domain/protocol.ts';
import type { Setback } from '../../domain/repair.ts';
import type { Reply } from '../../domain/reply.ts';
import { type FiledStory, HOME_REPOSITORY } from '../../domain/story.ts';
import { bullets, clip } from '../../domain/text.ts';
import { prove } from '../../gates/index.ts';
import { reachOf } from '../../gates/tampering/reach.ts';
import type { Site } from '../../site/site.ts';
import { runHooks } from '../hooks.ts';
import { masked, type StepContext } from '../step.ts';

interface StoryWork {
  id: string;
  attempt: number;
  work: Work;
}

export interface Claim extends StoryWork, Pick<Reply, 'changesTests'> {
  waived: Gate[];
  beforeConflict?: Work;
}

export type MergeHookResult =
  { kind: 'passed' } | { kind: 'blocked'; setback: Setback } | { kind: 'ask'; question: string };

/** Runs the gates and the checks on the story's own base, where nothing that fails is another story's fault. */
export async function proveStory(
  step: StepContext,
  { id, attempt, work, ...claim }: Claim,
): Promise<{ setback?: Setback; proof: Exhibit }> {
  const { story, site } = await step.run.story(id);
  const { settings, repository } = site;
  const stacked = await step.once('stacked', () => stackAlone(site, story, work));
  const proof = await prove({
    ...claim,
    story,
    work,
    stacked,
    settings,
    pinnedFiles: [...pinnedFilesOf(step, site), ...(await judgingScriptsOf(step, site, work.base))],
    wantsNotes: settings.steps.includes('qa'),
    commits: repository.commits,
    check: (name, commit, checks) =>
      step.check(site, name, { lane: 'story', commit, base: work.base, checks }),
  });
  await step.recordProof({
    of: 'story',
    story: id,
    attempt,
    repository: site.name,
    base: work.base,
    commit: work.commit,
    ...proof,
  });
  const findings = bullets([...proof.checks.map(describeCheck), ...proof.notes]);
  return {
    setback: proof.rejection && (await step.setback(proof.rejection)),
    proof: await step.exhibit('proof', findings),
  };
}

export async function runMergeHook(
  step: StepContext,
  { id, attempt, work }: StoryWork,
): Promise<MergeHookResult> {
  const { story, site } = await step.run.story(id);
  const { base } = work;
  const commit = await step.once('stacked', () => stackAlone(site, story, work));
  const event = { event: 'before-merge', story: id, title: story.title, attempt, base, commit } as const;
  const { rejection, ask } = await runHooks(step, site, event, { commit, base, lane: 'story' });
  if (!rejection) return ask ? { kind: 'ask', question: clip(masked(ask), 1500) } : { kind: 'passed' };
  await step.recordProof({
    of: 'story',
    story: id,
    attempt,
    repository: site.name,
    base,
    commit: work.commit,
    checks: [],
    rejection,
  });
  return { kind: 'blocked', setback: await step.setback(rejection) };
}

/** The tree that the merge will make of it on an unmoved tip, so that the merge finds its checks cached. */
async function stackAlone({ repository }: Site, story: FiledStory, work: Work): Promise<string> {
  const [stacked] = await repository.branch.stack(work.base, [{ story, work, summary: '' }], { sign: false });
  if (stacked?.kind !== 'stacked') throw new Error(`${story.id} does not apply to its own base`);
  return stacked.commit;
}

/** The backlog's documents are left out: a story may well update the design that it implements. */
function pinnedFilesOf({ run: { rules } }: StepContext, { root }: Site): string[] {
  const files = Object.keys(rules.sources).map((file) => path.relative(root, file));
  return files.filter((file) => !file.startsWith('..') && !(file in rules.backlog.documents));
}

/** Hooks and a goal's commands run from the stories' files, so a story that could edit one could judge itself. */
async function judgingScriptsOf(
  { run: { rules } }: StepContext,
  { name, settings: { hooks }, repository: { commits } }: Site,
  base: string,
): Promise<string[]> {
  const goal = rules.task.kind === 'goal' && name === HOME_REPOSITORY ? rules.task : undefined;
  const gatekeepers = [...hooks['before-agent'], ...hooks['before-merge']].map(({ run }) => run);
  const commands = [...gatekeepers, goal?.until, goal?.metric?.run].filter((run) => run !== undefined);
  if (commands.length === 0) return [];
  const paths = new Set((await commits.listFiles(base)).map((file) => file.path));
  const { scripts } = await reachOf(commands, { paths, read: (file) => commits.readFile(base, file) });
  return [...scripts];
}

function describeCheck({ command, purpose, verdict }: CheckResult): string {
  return `\`${command}\`${purpose ? ` (${purpose})` : ''}: ${verdict}`;
}
