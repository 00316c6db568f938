import type { CheckResult } from '../domain/evidence.ts';
import type { Settings } from '../domain/settings.ts';
import type { CheckCommand } from '../worktrees/worktree.ts';

/**
 * Each of the settings' checks could start when the run began. If one no longer can, even without the change,
 * the fault is the machine's, and this throws.
 */
export async function ruleOutMissingProgram(
  { command, verdict, output }: CheckResult,
  settings: Settings,
  checkBase: (checks: CheckCommand[]) => Promise<CheckResult[]>,
): Promise<void> {
  const position = settings.checks.findIndex(({ run }) => run === command);
  if (verdict !== 'cannot-start' || position < 0) return;
  // An earlier check may build the program.
  const checks = settings.checks
    .slice(0, position + 1)
    .map(({ paths, ...check }) => ({ ...check, artefacts: [], uncached: true }));
  if ((await checkBase(checks)).some((result) => result.verdict === 'cannot-start'))
    throw new Error(`The check \`${command}\` cannot start, with or without the change.\n${output}`);
}
