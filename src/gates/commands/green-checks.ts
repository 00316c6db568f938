import type { Rejection } from '../../domain/evidence.ts';
import { checkChange } from '../blame.ts';
import { rejectionOfFailure } from '../check-rejections.ts';
import { foreseeRuns } from '../foresee-runs.ts';
import type { GateInput } from '../gate-input.ts';
import { checksFor } from '../select-checks.ts';

/** The checks and the criteria's own, on exactly what would land. */
export async function greenChecks(input: GateInput): Promise<Rejection | undefined> {
  const { settings, stackedPaths, story, stacked, evidence } = input;
  const checks = checksFor(settings, stackedPaths, [story]);
  if (checks.length === 0) return undefined;
  const { results, failure } = await input.sideRuns.beside(
    () => foreseeRuns(input),
    (runner) => checkChange(runner, 'checks', stacked, checks),
  );
  evidence.checks.push(...results);
  return failure && rejectionOfFailure(failure);
}
