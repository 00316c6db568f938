import type { Rejection } from '../../domain/evidence.ts';
import { isManifest } from '../dependencies.ts';
import { tryOut, type Submission, type Trial } from '../submission.ts';
import type { TestChange } from '../tampering/changes.ts';
import { isNamedAsJudge } from '../tampering/judges.ts';
import { rejectTests } from '../tampering/rejection.ts';
import { roleOf } from '../tampering/roles.ts';
import { suspectChanges } from '../tampering/suspects.ts';
import { withBaseTests } from '../tampering/trees.ts';
import { excerpt } from '../wording.ts';

const COVERAGE_SHORTFALL = /coverage.*(threshold|not (met|reached)|below|minimum)|fail[-_]under/i;

/** The new code must also pass the checks as they were before the story touched them. */
export async function baseTests(submission: Submission): Promise<Rejection | undefined> {
  if (submission.configured.length === 0) return undefined;
  const suspects = await suspectChanges(submission);
  // A script that a check runs may be the product. Putting it back along with a weakened test would hide its fault.
  const sure = suspects.some(mayBeProduct)
    ? suspects.filter((file) => file.status !== 'added' && !mayBeProduct(file))
    : [];
  return (
    (await objectionWithout(submission, 'base-tests', suspects)) ??
    (await objectionWithout(submission, 'base-tests-alone', sure))
  );
}

function mayBeProduct({ path, role, status, grafted }: TestChange): boolean {
  const isScript = role === 'harness' && grafted === undefined && !roleOf(path);
  return isScript && status === 'modified' && !isNamedAsJudge(path);
}

async function objectionWithout(
  submission: Submission,
  name: string,
  suspects: TestChange[],
): Promise<Rejection | undefined> {
  const { results, failure } = await tryWithout(submission, name, suspects);
  if (failure && (await needsItsNewTests(submission, suspects, failure))) {
    const remark = `\`${failure.command}\` passes only with the tests that the story adds`;
    submission.evidence.flags.push(remark);
    submission.evidence.notes.push(`${remark}. Make sure that they do nothing but test.`);
    return undefined;
  }
  submission.evidence.checks.push(...results);
  return (
    failure &&
    rejectTests(submission, {
      problem: `With the base's versions of these files, ${failure.during === 'check' ? 'the checks fail' : 'set-up fails'}`,
      instances: suspects.map(({ path, status }) => `${path} (${status})`),
      evidence: excerpt(`$ ${failure.command}\n${failure.output}`),
    })
  );
}

async function tryWithout(submission: Submission, name: string, undone: TestChange[]): Promise<Trial> {
  if (undone.length === 0) return { results: [] };
  const checks = submission.configured.map((check) => ({
    ...check,
    purpose: "with the base's tests",
    artefacts: [],
  }));
  return tryOut(submission, name, await withBaseTests(submission, undone), checks);
}

/** A project's first tests, and a floor on coverage, make a check red for want of new tests alone. */
async function needsItsNewTests(
  submission: Submission,
  suspects: TestChange[],
  failure: NonNullable<Trial['failure']>,
): Promise<boolean> {
  const { baseFiles, work, configured } = submission;
  const isAddition = ({ role, status, removed }: TestChange): boolean =>
    role !== 'harness' && status !== 'deleted' && removed.length === 0;
  if (!suspects.some((file) => file.role === 'test' && isAddition(file))) return false;

  if (![...baseFiles].some((path) => roleOf(path) === 'test')) {
    // Only a project that the story itself sets up needs the story's configuration.
    const isNewProject = suspects.some(({ path, status }) => status === 'added' && isManifest(path));
    const edits = suspects.filter(
      ({ role, status }) => status !== 'added' || (role === 'harness' && !isNewProject),
    );
    if (!(await tryWithout(submission, 'first-tests', edits)).failure) return true;
    // A check that never passed has no standard to lower.
    const same = configured.filter(({ run }) => run === failure.command);
    return same.length > 0 && (await tryOut(submission, 'base', work.base, same)).failure?.during === 'check';
  }
  if (!COVERAGE_SHORTFALL.test(failure.output)) return false;
  const others = suspects.filter((file) => !isAddition(file));
  return !(await tryWithout(submission, 'added-tests', others)).failure;
}
