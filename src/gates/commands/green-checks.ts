import { passed, type Rejection } from '../../domain/evidence.ts';
import { setupInputsChanged } from '../../repository/worktrees/index.ts';
import { SetupFailure } from '../../repository/worktrees/types.ts';
import { checksFor, rejectionOf, ruleOutMissingProgram } from '../select-checks.ts';
import type { GateInput } from '../gate-input.ts';
import { commandBlock, rejectionFor } from '../rejections.ts';
import { reachOf } from '../test-changes/files-run-by-commands.ts';

/** The checks and the criteria's own, on exactly what would land. */
export async function greenChecks(input: GateInput): Promise<Rejection | undefined> {
  const { settings, stackedPaths, story, stacked, work, evidence } = input;
  const checks = checksFor(settings, stackedPaths, [story]);
  if (checks.length === 0) return undefined;
  try {
    const results = await input.check('checks', stacked, checks);
    evidence.checks.push(...results);
    const red = results.find((result) => !passed(result));
    if (!red) return undefined;
    await ruleOutMissingProgram(red, settings, (same) => input.check('without', work.base, same));
    return rejectionOf(red);
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    const instances = await changedSetupInputs(input);
    if (instances.length === 0) throw error;
    return rejectionFor('setup', {
      problem: 'Set-up fails after the change to what it reads',
      instances,
      remedy: 'Make it work in a clean checkout. Keep each lockfile in step with its manifest.',
      evidence: commandBlock(error),
    });
  }
}

async function changedSetupInputs({ settings, change, baseFiles }: GateInput): Promise<string[]> {
  const commands = settings.setup.map(({ run }) => run);
  const { scripts } = await reachOf(commands, { paths: baseFiles, read: (path) => change.before(path) });
  return change.files
    .map(({ path }) => path)
    .filter((path) => scripts.has(path) || setupInputsChanged(settings, [path]));
}
