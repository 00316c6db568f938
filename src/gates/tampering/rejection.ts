import type { Rejection } from '../../domain/evidence.ts';
import { fenced } from '../../domain/text.ts';
import type { Submission } from '../submission.ts';
import { reject, type Objection } from '../wording.ts';

const MAX_DIFF_BYTES = 12_000;
const MAX_DIFF_FILES = 100;

const REMEDY =
  'Put the existing tests, and whatever runs them, back as they were, and make the code pass them. ' +
  'You may add tests. If the story really makes an old expectation wrong, keep your change and say ' +
  'why: a person will then decide.';

/** A rejection with the test diff, which a person needs if it comes to them. */
export async function rejectTests(
  { commits, work, testChanges }: Submission,
  objection: Omit<Objection, 'remedy'>,
): Promise<Rejection> {
  const paths = testChanges.slice(0, MAX_DIFF_FILES).map(({ path }) => path);
  const diff = await commits.patch(work.base, work.commit, { paths, maxBytes: MAX_DIFF_BYTES });
  const evidence = [objection.evidence, 'The test diff:', fenced(diff, 'diff')].filter(Boolean).join('\n\n');
  return reject('tests', { ...objection, remedy: REMEDY, evidence });
}
