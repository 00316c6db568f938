import type { ChangedFile } from '../domain/code-change.ts';
import { isGate } from '../domain/evidence.ts';
import { inline, oneLine } from '../domain/text.ts';
import { codeFiles, type GateInput } from './gate-input.ts';
import { isLockfile, isManifest } from './manifests.ts';
import { nameOfTest, withStatus } from './results/test-runs.ts';
import { assertsNothing } from './source/read-tests.ts';
import type { BreakingInput } from './tests/breaking-input.ts';
import { newTestsPassingOnBase } from './tests/new-tests-on-base.ts';

const MAX_PERMITTED = 20;
const STUB =
  /\b(TODO|FIXME|XXX)\b|\b(todo|unimplemented)!|NotImplemented(Error|Exception)|[Nn]ot (yet )?implemented/;
const KNOWS_OF_TESTS =
  /NODE_TEST_CONTEXT|JEST_WORKER_ID|env\.VITEST|PYTEST_CURRENT_TEST|NODE_ENV\W+test|['"](pytest|unittest)['"] in sys\.|cfg!\(test\)|cfg\(not\(test|testing\.Testing\(|\b(process\.|os\._|os\.|process::|System\.)[eE]xit\(0\)/;

/** What the report points out. */
export function flagsFor(input: GateInput): string[] {
  return [
    ...input.waived.filter(isGate).map((gate) => `A person waived the ${gate} gate`),
    ...permittedChanges(input),
  ];
}

/** What QA is told to look at. */
export async function notesFor(input: BreakingInput): Promise<string[]> {
  const { change, testChanges, story, suites } = input;
  const paths = change.files.map(({ path }) => path);
  const related = new Set(testChanges.map(({ path }) => path));
  const code = change.files.filter(({ path }) => !related.has(path) && !isLockfile(path));
  const ownChecks = story.criteria.flatMap(({ check }) => check ?? []);

  const lists: [string, string[]][] = [
    [
      'The story adds code and no test',
      testChanges.some(({ role, added }) => role !== 'harness' && added.length > 0)
        ? []
        : codeFiles(input)
            .filter(({ added }) => added.length > 0)
            .map(({ path }) => path),
    ],
    [
      'These new tests seem to assert nothing',
      suites.added.filter(assertsNothing).map(({ path, name }) => `${path}: "${name}"`),
    ],
    [
      'Make sure that these new tests would pass where they are not skipped',
      withStatus('skipped', input.added).map(nameOfTest),
    ],
    [
      'These new tests pass without the change too, so they do not show that it works',
      await newTestsPassingOnBase(input),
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
        .filter(
          ({ permission, status, role, removed }) =>
            !permission && status === 'modified' && (role !== 'test' || removed.length > 0),
        )
        .map(({ path }) => path),
    ],
    [
      "A criterion's check runs these files, which the story changed. Make sure that they test the criterion",
      [...related].filter((path) => ownChecks.some((check) => check.includes(path))),
    ],
  ];
  return [
    ...permittedChanges(input).map(
      (text) => `${text}. Make sure that it goes no further than the story needs.`,
    ),
    ...lists.filter(([, items]) => items.length > 0).map(([text, items]) => `${text}: ${inline(items)}`),
  ];
}

function permittedChanges({ testChanges }: GateInput): string[] {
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

function linesMatching(files: ChangedFile[], pattern: RegExp): string[] {
  return files.flatMap(({ path, added, removed }) => {
    const old = new Set(removed);
    return added
      .filter(({ text }) => pattern.test(text) && !old.has(text))
      .map(({ line }) => `${path}:${line}`);
  });
}
