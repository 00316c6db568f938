import { passed, type Rejection } from '../../domain/evidence.ts';
import { setupInputsChanged } from '../../worktrees/index.ts';
import { SetupFailure } from '../../worktrees/worktree.ts';
import { checksFor, rejectionOf } from '../checks.ts';
import { ruleOutMissingProgram } from '../missing-programs.ts';
import type { Submission } from '../submission.ts';
import { reachOf } from '../tampering/reach.ts';
import { excerpt, reject } from '../wording.ts';

/** The checks and the criteria's own, on exactly what would land. */
export async function greenChecks(submission: Submission): Promise<Rejection | undefined> {
  const { settings, stackedPaths, story, stacked, work, evidence } = submission;
  const checks = checksFor(settings, stackedPaths, [story]);
  if (checks.length === 0) return undefined;
  try {
    const results = await submission.check('checks', stacked, checks);
    evidence.checks.push(...results);
    const red = results.find((result) => !passed(result));
    if (!red) return undefined;
    await ruleOutMissingProgram(red, settings, (same) => submission.check('without', work.base, same));
    return rejectionOf(red);
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    const instances = await changedSetupInputs(submission);
    if (instances.length === 0) throw error;
    return reject('setup', {
      problem: 'Set-up fails after the change to what it reads',
      instances,
      remedy: 'Make it work in a clean checkout. Keep each lockfile in step with its manifest.',
      evidence: excerpt(`$ ${error.command}\n${error.output}`),
    });
  }
}

async function changedSetupInputs({ settings, change, baseFiles }: Submission): Promise<string[]> {
  const commands = settings.setup.map(({ run }) => run);
  const { scripts } = await reachOf(commands, { paths: baseFiles, read: (path) => change.before(path) });
  return change.files
    .map(({ path }) => path)
    .filter((path) => scripts.has(path) || setupInputsChanged(settings, [path]));
}
