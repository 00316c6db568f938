import { tickable } from '../../backlog/tick.ts';
import { type CheckResult, passed } from '../../domain/evidence.ts';
import { Refusal } from '../../domain/refusal.ts';
import type { Settings } from '../../domain/settings.ts';
import { type FiledStory, HOME_REPOSITORY, newStory } from '../../domain/story.ts';
import { fenced, oneLine } from '../../domain/text.ts';
import { readDenials } from '../../jobs/sandbox/denial-log.ts';
import { describeUse } from '../../repository/git/branch-in-use.ts';
import { readProvenTip, resetBranch } from '../../repository/git/move-branch.ts';
import { startPoints } from '../../repository/git/start-points.ts';
import type { StartPoint } from '../../repository/git/types.ts';
import { BASELINE_BACKLOG } from '../../repository/records/generated-backlogs.ts';
import { ignoredFilesLacking } from '../../repository/worktrees/index.ts';
import { type CheckCommand, SetupFailure } from '../../repository/worktrees/types.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import { digest } from '../../system/files.ts';
import { plainCheck, RepositoryStep } from '../step.ts';

export interface ProvenBase {
  tip: string;
  notices: string[];
  /** Under `--fix-baseline`, the story that must land before any other. */
  repair?: FiledStory;
}

interface Tried {
  start: StartPoint;
  /** The checks that did not pass, unless the set-up failed before them. */
  red: CheckResult[];
  setup?: SetupFailure;
}

/** Puts the branch on the start that keeps the most and passes the checks. */
export async function proveBase(step: RepositoryStep, position: number): Promise<ProvenBase> {
  const { repo } = step;
  const { task, backlog, ticks } = step.run.rules;
  const provenTip = await readProvenTip(repo.git);
  const ticked =
    repo.name === HOME_REPOSITORY && backlog.stories.length > 0 ? tickable(backlog, ticks) : undefined;
  const starts = await startPoints(repo.git, repo.baseCommit, ticked);

  const tried: Tried[] = [];
  for (const start of starts) {
    const trial = await tryStart(step, start, `base-${position}-${tried.length + 1}`);
    if (trial.red.length === 0 && !trial.setup) return moveTo(repo, start);
    tried.push(trial);
    // Nothing has changed under the landed stories, so the fault is not theirs to pay for.
    if (start.commit === provenTip) break;
  }

  const { start, red = [] } = tried.find((each) => !each.start.foreign) ?? {};
  const mayRepair = 'fixBaseline' in task && task.fixBaseline;
  const isRepairable = red.length > 0 && red.every(({ verdict }) => verdict !== 'cannot-start');
  // Taking a story out may be just what a red tip needs, and the merge proves the result.
  if (start && start.commit === provenTip && task.kind === 'revert') return moveTo(repo, start);
  if (start && mayRepair && isRepairable)
    return { ...(await moveTo(repo, start)), repair: repairOf(repo, start, red, position) };
  throw await refusalOf(step, tried.at(-1));
}

/** The checks that the base of these stories is known to have passed. A repair and a revert may start from a red one. */
export function checksPassedBefore({ run, repo }: RepositoryStep, stories: FiledStory[]): Settings['checks'] {
  const mayBeRed =
    run.rules.task.kind === 'revert' || stories.some(({ backlog }) => backlog === BASELINE_BACKLOG);
  return mayBeRed ? [] : repo.settings.checks;
}

async function tryStart(step: RepositoryStep, start: StartPoint, name: string): Promise<Tried> {
  const { settings, baseCommit: base } = step.repo;
  const { commit } = start;
  const commands: CheckCommand[] = settings.checks.map(({ paths, ...check }) => ({
    ...check,
    retries: Math.max(check.retries, 1),
  }));
  // With no checks, nothing else would show that the set-up works.
  if (commands.length === 0 && settings.setup.length > 0)
    commands.push({ ...plainCheck('true', settings.timeouts.check), purpose: 'after set-up' });
  try {
    const checks = await step.check(name, { lane: 'merge', commit, base, checks: commands, all: true });
    await step.recordProof({ of: 'baseline', base, commit, checks });
    return { start, red: checks.filter((check) => !passed(check)) };
  } catch (error) {
    if (error instanceof SetupFailure) return { start, red: [], setup: error };
    throw error;
  }
}

async function moveTo(repo: OpenRepository, { commit, notices }: StartPoint): Promise<ProvenBase> {
  const move = await resetBranch(repo.git, commit);
  if (move.kind === 'moved') return { tip: commit, notices };
  const { state, remedy } = describeUse(move);
  throw new Refusal({
    cause: `${repo.branch} has to move, and it is ${state}.`,
    remedy: move.during ? remedy : `Run \`git switch ${repo.base}\` there, and then run again.`,
  });
}

function repairOf(
  { name }: OpenRepository,
  { commit }: StartPoint,
  red: CheckResult[],
  position: number,
): FiledStory {
  const story = newStory({
    id: position === 1 ? 'BASELINE' : `BASELINE-${position}`,
    title: 'Make the checks pass on the base',
    hash: digest([commit, ...red.map(({ command }) => command)].join('\n')),
    body: red
      .map(
        ({ command, output }) =>
          `\`${command}\` fails before any story has touched the code:\n\n${fenced(output)}`,
      )
      .join('\n\n'),
    criteria: red.map(({ command }) => ({
      text: `\`${command}\` passes, because the cause is fixed`,
      check: command,
    })),
    priority: 0,
    repository: name,
  });
  return { ...story, backlog: BASELINE_BACKLOG };
}

async function refusalOf(
  { repo, folder }: RepositoryStep,
  { start, red = [], setup }: Partial<Tried> = {},
): Promise<Refusal> {
  const where = start?.commit === repo.baseCommit ? repo.base : repo.branch;
  const lacking = await ignoredFilesLacking(repo.root, repo.settings);
  const hint =
    lacking.length === 0
      ? ''
      : ` Your checkout has ignored files that a clean worktree lacks (${lacking.join(', ')}): if they are needed, name them in \`copy\` or make them in \`setup\`.`;
  const denials = await readDenials(folder);
  // Set-up may have passed in spite of a refusal, which is then in no output that is shown.
  const withDenials = (output: string): string =>
    [output, ...denials.filter((line) => !output.includes(line))].join('\n');
  const allow = denials.length > 0 ? 'If it needs what the sandbox refused, allow that. Otherwise: ' : '';
  if (red.length === 0) {
    const cause = `The set-up command \`${oneLine(setup?.command ?? '')}\` fails on ${where}.\n${withDenials(setup?.output ?? '')}`;
    return new Refusal({ cause, remedy: `${allow}Correct \`setup\` in tidemill.yaml.${hint}` });
  }
  const trouble = {
    'cannot-start': 'cannot start',
    timeout: 'runs out of time',
    dirty: 'changes tracked files',
  } as Record<string, string | undefined>;
  return new Refusal(
    ...red.map(({ command, verdict, output }) => ({
      cause: `The check \`${oneLine(command)}\` ${trouble[verdict] ?? 'fails'} on ${where}, before any story.\n${withDenials(output)}`,
      remedy:
        verdict === 'cannot-start'
          ? `${allow}Install what it runs, or correct \`checks\` or \`setup\` in tidemill.yaml.${hint}`
          : `${allow}Fix that, or have an agent fix it first with \`tidemill run --fix-baseline\`.${hint}`,
    })),
  );
}
