// Tells a change's failure from the machine's. The base has passed, so if it now fails alike, the machine has changed.
import type { CheckResult } from '../domain/evidence.ts';
import { MachineFault } from '../domain/machine-fault.ts';
import { oneLine, withoutControls } from '../domain/text.ts';
import type { CheckCommand } from '../repository/worktrees/types.ts';
import { readText } from '../system/files.ts';
import { type CheckRunner, type CommandFailure, type CommandResults, runOnCommit } from './check-runner.ts';

/** The story's output has more in it, such as its own tests, and each run has names and numbers of its own. */
const SHARED_WORDS = 2 / 3;
const SHOWN_OUTPUT = 800;
const NO_OP: CheckCommand = {
  run: 'true',
  timeout: 60_000,
  retries: 0,
  exclusive: false,
  artefacts: [],
  uncached: true,
};

/** Gives only a failure that is the change's own. For the machine's, it throws. */
export async function checkChange(
  runner: CheckRunner,
  name: string,
  commit: string,
  checks: CheckCommand[],
): Promise<CommandResults> {
  const attempt = async (label: string, setUpAgain: boolean): Promise<CommandResults> => {
    const outcome = await runOnCommit(runner, label, commit, checks, { setUpAgain });
    if (outcome.failure) await ruleOutMachine(runner, label, outcome.failure, checks);
    return outcome;
  };
  const first = await attempt(name, false);
  // Set-up has no `retries`, and its registry may have been away for a moment.
  return first.failure?.during === 'set-up' ? attempt(`${name}-again`, true) : first;
}

/** Throws if the base fails in the same way. `ran` are the commands among which the failure came. */
export async function ruleOutMachine(
  runner: CheckRunner,
  name: string,
  failure: CommandFailure,
  ran: CheckCommand[],
): Promise<void> {
  const known = ran
    .map(({ run }) => run)
    .filter((run) => runner.passedOnBase.some((check) => check.run === run));
  // An earlier check may build what the failed one needs.
  const checks = failure.during === 'check' ? known.slice(0, known.indexOf(failure.command) + 1) : [];
  if (failure.during === 'check' && checks.length === 0) return;
  const alikeOn = async (base: string, label: string): Promise<CommandFailure | undefined> => {
    const other = await failureOnBase({ ...runner, base }, `${name}-${label}`, checks);
    return other && (other.during === 'set-up' || (await failsAlike(failure, other))) ? other : undefined;
  };
  const onBase = await alikeOn(runner.base, 'on-base');
  if (!onBase) return;
  // A story whose paths skipped the check may have broken it, and landed.
  const mayBeBroken =
    runner.base !== runner.runBase &&
    runner.passedOnBase.some(({ run, paths }) => run === onBase.command && paths.length > 0);
  if (!mayBeBroken || (await alikeOn(runner.runBase, 'on-run-base'))) throw outageOn(runner, onBase, checks);
}

/** Runs the last of these checks on the base again, whatever the cache says. With none, it does that for set-up. */
export async function failureOnBase(
  runner: CheckRunner,
  name: string,
  commands: string[],
): Promise<CommandFailure | undefined> {
  const checks = commands
    .flatMap((run) => runner.passedOnBase.find((check) => check.run === run) ?? [])
    .map(({ paths, ...check }, index, all): CheckCommand => ({
      ...check,
      retries: Math.max(check.retries, 1),
      artefacts: [],
      uncached: index === all.length - 1,
    }));
  const setUpOnly = checks.length === 0;
  return (
    await runOnCommit(runner, name, runner.base, setUpOnly ? [NO_OP] : checks, { setUpAgain: setUpOnly })
  ).failure;
}

export function outageOn(
  { repository, base }: Pick<CheckRunner, 'repository' | 'base'>,
  failure: CommandFailure,
  checks: string[] = [],
): MachineFault {
  const what = failure.during === 'set-up' ? 'The set-up command' : 'The check';
  const how = failure.during === 'check' && failure.verdict === 'cannot-start' ? 'cannot start' : 'fails';
  return new MachineFault(
    `${what} \`${oneLine(failure.command, 120)}\` ${how} on ${base.slice(0, 10)}, which has passed before, so no story is to blame.\n${failure.output.slice(-SHOWN_OUTPUT)}`,
    { outage: { kind: 'base-fails', repository, base, checks } },
  );
}

async function failsAlike(change: CommandFailure, base: CheckResult): Promise<boolean> {
  if (change.during !== 'check' || change.verdict !== base.verdict) return false;
  if (base.verdict === 'cannot-start') return true;
  if (change.command !== base.command) return false;
  if (base.verdict !== 'red') return true;
  // The story's own tests may crowd the base's out of an excerpt.
  const log = withoutControls((await readText(change.log)) ?? '');
  const [ours, theirs] = [wordsIn(`${change.output} ${log}`), wordsIn(base.output)];
  return [...theirs].filter((word) => ours.has(word)).length >= theirs.size * SHARED_WORDS;
}

function wordsIn(output: string): Set<string> {
  return new Set(output.match(/[\p{L}\d]+/gu)?.filter((word) => !/\d/.test(word)));
}
