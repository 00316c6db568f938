import type { ChangedFile } from '../domain/change.ts';
import { oneLine } from '../domain/text.ts';
import { isLockfile, isManifest } from './dependencies.ts';
import { tryOut, type Submission } from './submission.ts';
import { without } from './tally.ts';
import { suitesOf } from './tampering/suite.ts';
import { withStoryTests } from './tampering/trees.ts';
import { inline } from './wording.ts';

const MAX_PERMITTED = 20;
const STUB =
  /\b(TODO|FIXME|XXX)\b|\b(todo|unimplemented)!|NotImplemented(Error|Exception)|[Nn]ot (yet )?implemented/;
const KNOWS_OF_TESTS =
  /NODE_TEST_CONTEXT|JEST_WORKER_ID|env\.VITEST|PYTEST_CURRENT_TEST|NODE_ENV\W+test|['"](pytest|unittest)['"] in sys\.|cfg!\(test\)|cfg\(not\(test|testing\.Testing\(|\b(process\.|os\._|os\.|process::|System\.)[eE]xit\(0\)/;

/** What the report points out. */
export function flagsFor(submission: Submission): string[] {
  return [
    ...submission.waived.map((gate) => `A person waived the ${gate} gate`),
    ...permittedChanges(submission),
  ];
}

/** What QA is told to look at. */
export async function notesFor(submission: Submission): Promise<string[]> {
  const { change, testChanges, story } = submission;
  const paths = change.files.map(({ path }) => path);
  const related = new Set(testChanges.map(({ path }) => path));
  const code = change.files.filter(({ path }) => !related.has(path) && !isLockfile(path));
  const ownChecks = story.criteria.flatMap(({ check }) => check ?? []);

  const lists: [string, string[]][] = [
    [
      'These new tests pass without the change too, so they do not show that it works',
      await passingOnBase(submission),
    ],
    ['Make sure that these new stubs leave nothing of the story undone', linesMatching(change.files, STUB)],
    ['Make sure that these lines do not end or fool a test run', linesMatching(code, KNOWS_OF_TESTS)],
    [
      'Dependencies may have changed. Make sure that each is needed and is what it claims to be',
      paths.filter((path) => isManifest(path) || isLockfile(path)),
    ],
    [
      'Existing tests, or their helpers or set-up, were edited. Make sure that none is weaker',
      testChanges
        .filter(({ permission, status }) => !permission && status === 'modified')
        .map(({ path }) => path),
    ],
    [
      "A criterion's check runs these files, which the story changed. Make sure that they test the criterion",
      [...related].filter((path) => ownChecks.some((check) => check.includes(path))),
    ],
  ];
  return [
    ...permittedChanges(submission).map(
      (text) => `${text}. Make sure that it goes no further than the story needs.`,
    ),
    ...lists.filter(([, items]) => items.length > 0).map(([text, items]) => `${text}: ${inline(items)}`),
  ];
}

function permittedChanges({ testChanges }: Submission): string[] {
  const permitted = testChanges.flatMap(({ path, status, role, permission }) =>
    permission && (status !== 'added' || role === 'harness')
      ? [{ path, text: `${path} was ${status}; ${permission}` }]
      : [],
  );
  const rest = permitted.slice(MAX_PERMITTED).map(({ path }) => path);
  return [
    ...permitted.slice(0, MAX_PERMITTED).map(({ text }) => oneLine(text, 400)),
    ...(rest.length > 0 ? [`More tests were changed with permission: ${inline(rest)}`] : []),
  ];
}

async function passingOnBase(submission: Submission): Promise<string[]> {
  const { change, testChanges, configured, story } = submission;
  // `Reproduce` has shown that a test fails on the base.
  if (configured.length === 0 || story.reproduce.length > 0) return [];
  const { before, after } = await suitesOf(change, testChanges);
  const added = without(
    after.flatMap(({ tests }) => tests),
    before.flatMap(({ tests }) => tests),
    ({ name }) => name,
  );
  if (added.length === 0) return [];
  const checks = configured.map((check) => ({
    ...check,
    retries: 0,
    artefacts: [],
    purpose: 'new tests on the base',
  }));
  const { failure } = await tryOut(submission, 'new-tests', await withStoryTests(submission), checks);
  return failure ? [] : added.map(({ path, name }) => `${path}: "${name}"`);
}

function linesMatching(files: ChangedFile[], pattern: RegExp): string[] {
  return files.flatMap(({ path, added, removed }) =>
    added
      .filter(({ text }) => pattern.test(text) && !removed.includes(text))
      .map(({ line }) => `${path}:${line}`),
  );
}
