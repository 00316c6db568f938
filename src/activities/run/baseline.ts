import { type CheckResult, passed } from '../../domain/evidence.ts';
import { Refusal } from '../../domain/refusal.ts';
import { type FiledStory, HOME_REPOSITORY, newStory } from '../../domain/story.ts';
import { fenced, oneLine } from '../../domain/text.ts';
import type { Start } from '../../git/repository.ts';
import { digest } from '../../home/files.ts';
import { BASELINE_BACKLOG } from '../../records/made-backlogs.ts';
import type { Site } from '../../site/site.ts';
import { ignoredFilesLacking } from '../../worktrees/index.ts';
import { SetupFailure } from '../../worktrees/worktree.ts';
import type { StepContext } from '../step.ts';

export interface ProvenBase {
  tip: string;
  notices: string[];
  /** Under `--fix-baseline`, the story that must land before any other. */
  repair?: FiledStory;
}

interface Tried {
  start: Start;
  failure?: { red: CheckResult[] } | { setup: SetupFailure };
}

/** Puts the branch on the start that keeps the most and passes the checks. */
export async function proveBase(step: StepContext, site: Site, position: number): Promise<ProvenBase> {
  const { branch } = site.repository;
  const { task, backlog } = step.run.rules;
  const provenTip = await branch.provenTip();
  const starts = await branch.starts(
    site.baseCommit,
    site.name === HOME_REPOSITORY && backlog.stories.length > 0 ? backlog : undefined,
  );

  const tried: Tried[] = [];
  for (const start of starts) {
    const failure = await tryStart(step, site, start, `base-${position}-${tried.length + 1}`);
    if (!failure) return moveTo(site, start);
    tried.push({ start, failure });
    // Nothing has changed under the landed stories, so the fault is not theirs to pay for.
    if (start.commit === provenTip) break;
  }

  const { start, failure } = tried.find((each) => !each.start.foreign) ?? {};
  const mayRepair = 'fixBaseline' in task && task.fixBaseline;
  // Taking a story out may be just what a red tip needs, and the merge proves the result.
  if (start && start.commit === provenTip && task.kind === 'revert') return moveTo(site, start);
  if (
    start &&
    mayRepair &&
    failure &&
    'red' in failure &&
    failure.red.every(({ verdict }) => verdict !== 'cannot-start')
  ) {
    return { ...(await moveTo(site, start)), repair: repairOf(site, start, failure.red, position) };
  }
  throw await refusalOf(site, tried.at(-1));
}

async function tryStart(
  step: StepContext,
  site: Site,
  { commit }: Start,
  name: string,
): Promise<Tried['failure']> {
  const commands = site.settings.checks.map(({ paths, ...check }) => ({
    ...check,
    retries: Math.max(check.retries, 1),
  }));
  // With no checks, nothing else would show that the set-up works.
  const nothing = {
    run: 'true',
    purpose: 'after set-up',
    timeout: site.settings.timeouts.check,
    retries: 0,
    exclusive: false,
    artefacts: [],
  };
  const wanted = commands.length === 0 && site.settings.setup.length > 0 ? [nothing] : commands;
  try {
    const checks = await step.check(site, name, {
      lane: 'merge',
      commit,
      base: site.baseCommit,
      checks: wanted,
      all: true,
    });
    await step.recordProof({ of: 'baseline', repository: site.name, base: site.baseCommit, commit, checks });
    const red = checks.filter((check) => !passed(check));
    return red.length > 0 ? { red } : undefined;
  } catch (error) {
    if (error instanceof SetupFailure) return { setup: error };
    throw error;
  }
}

async function moveTo(site: Site, { commit, notices }: Start): Promise<ProvenBase> {
  const move = await site.repository.branch.reset(commit);
  if (move.kind === 'moved') return { tip: commit, notices };
  throw new Refusal({
    cause: `${site.branch} has to move, and it is checked out in ${move.worktree}.`,
    remedy: `Run \`git switch ${site.base}\` there, and then run again.`,
  });
}

function repairOf({ name }: Site, { commit }: Start, red: CheckResult[], position: number): FiledStory {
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

async function refusalOf(site: Site, { start, failure }: Partial<Tried> = {}): Promise<Refusal> {
  const where = start?.commit === site.baseCommit ? site.base : site.branch;
  const lacking = await ignoredFilesLacking(site.root, site.settings);
  const hint =
    lacking.length === 0
      ? ''
      : ` Your checkout has ignored files that a clean worktree lacks (${lacking.join(', ')}): if they are needed, name them in \`copy\` or make them in \`setup\`.`;
  if (!failure || 'setup' in failure) {
    const cause = `The set-up command \`${oneLine(failure?.setup.command ?? '')}\` fails on ${where}.\n${failure?.setup.output ?? ''}`;
    return new Refusal({ cause, remedy: `Correct \`setup\` in tidemill.yaml.${hint}` });
  }
  const trouble = {
    'cannot-start': 'cannot start',
    timeout: 'runs out of time',
    dirty: 'changes tracked files',
  } as Record<string, string | undefined>;
  return new Refusal(
    ...failure.red.map(({ command, verdict, output }) => ({
      cause: `The check \`${oneLine(command)}\` ${trouble[verdict] ?? 'fails'} on ${where}, before any story.\n${output}`,
      remedy:
        verdict === 'cannot-start'
          ? `Install what it runs, or correct \`checks\` or \`setup\` in tidemill.yaml.${hint}`
          : `Fix that, or have an agent fix it first with \`tidemill run --fix-baseline\`.${hint}`,
    })),
  );
}
