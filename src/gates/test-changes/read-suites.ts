import type { Change } from '../../domain/code-change.ts';
import { compareSuites, type SuiteChanges } from '../source/compare-tests.ts';
import { rustTestSpans } from '../source/inline-rust.ts';
import { languageOf } from '../source/languages.ts';
import { readSuite, type Suite } from '../source/read-tests.ts';
import { roleOf } from './file-roles.ts';
import type { TestChange } from './find-changes.ts';

const TABLE = /(?<!(?:expected|golden|snapshot).*)\.(jsonl?|[ct]sv)$/;

/** The tests, helpers and tables in the changed files, as the base has them and as the story does. */
export async function readSuiteChanges(change: Change, changes: TestChange[]): Promise<SuiteChanges> {
  const suites = { before: [] as Suite[], after: [] as Suite[] };
  for (const { path, role } of changes) {
    if (role !== 'test' && !languageOf(path) && !(role === 'support' && TABLE.test(path))) continue;
    for (const side of ['before', 'after'] as const) {
      const content = await change[side](path);
      if (!content) continue;
      const suite = suiteOf(path, content.toString());
      // A fixture may well look like a test.
      suites[side].push(role === 'test' ? suite : { ...suite, tests: [], skips: [] });
    }
  }
  const permitted = new Set(changes.filter(({ permission }) => permission).map(({ path }) => path));
  return compareSuites(suites.before, suites.after, (path) => permitted.has(path));
}

export function suiteOf(path: string, text: string): Suite {
  return readSuite(path, text, path.endsWith('.rs') && !roleOf(path) ? rustTestSpans(text) : undefined);
}
