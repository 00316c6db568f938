import { posix } from 'node:path';
import { parentsOf } from '../../domain/path-patterns.ts';
import type { GateInput } from '../gate-input.ts';
import { isManifest } from '../manifests.ts';
import { isNamedAsTest, roleOf } from './file-roles.ts';
import type { TestChange } from './find-changes.ts';

const DEFINITION = /(?:\b(?:def|function|fn|func|class|const|void)\s+|\bexports\.)(\w{3,})/g;

/** The changes that must be undone to see whether the code passes without their help. */
export async function changesToUndo(input: GateInput): Promise<TestChange[]> {
  const { testChanges, change } = input;
  const apart = new Set([...newPackages(input), ...(await movedFolders(input))]);
  const needed = new Set([...neededHelpers(input), ...extendedHelpers(input)]);
  const toUndo: TestChange[] = [];
  for (const file of testChanges) {
    const { path, permission, mixed } = file;
    if (permission || needed.has(path) || parentsOf(path).some((folder) => apart.has(folder))) continue;
    // A Rust crate does not compile without a module that it declares.
    if (file.status === 'added' && /(^|\/)src\/.*\.rs$/.test(path)) continue;
    if (mixed === undefined || mixed !== ((await change.after(path))?.toString() ?? '')) toUndo.push(file);
  }
  return toUndo;
}

/** A new package has no old tests to weaken, and its test script would fail without its new ones. */
function newPackages({ change, baseFiles }: GateInput): string[] {
  const manifests = change.files.filter(({ path, status }) => status === 'added' && isManifest(path));
  if (manifests.length === 0) return [];
  const goneTests = change.files.filter(
    ({ path, status }) => status === 'deleted' && roleOf(path) === 'test',
  );
  const goneNames = new Set(goneTests.map(({ path }) => posix.basename(path)));
  const movedTests = change.files
    .map(({ path }) => path)
    .filter((path) => goneNames.has(posix.basename(path)));
  const notNew = new Set([...baseFiles, ...movedTests].flatMap(parentsOf));
  return manifests
    .map(({ path }) => posix.dirname(path))
    .filter((folder) => folder !== '.' && !roleOf(`${folder}/file`) && !notNew.has(folder));
}

/** Both ends of a folder that moved whole, code and unchanged tests together. Its tests work only where it is now. */
async function movedFolders({ change, baseFiles, testChanges, commits, work }: GateInput): Promise<string[]> {
  const deleted = testChanges.filter(({ status }) => status === 'deleted').map(({ path }) => path);
  if (deleted.length === 0) return [];
  const blobsOf = async (commit: string): Promise<Map<string, string>> =>
    new Map((await commits.listFiles(commit)).map(({ path, blob }) => [path, blob]));
  const [before, after] = await Promise.all([blobsOf(work.base), blobsOf(work.commit)]);
  const related = new Set(testChanges.map(({ path }) => path));
  const added = change.files.filter(({ status }) => status === 'added').map(({ path }) => path);

  return [...new Set(deleted.flatMap(parentsOf))].flatMap((from) => {
    const inside = [...baseFiles].filter((path) => path.startsWith(`${from}/`));
    if (inside.some((path) => after.has(path)) || inside.every((path) => related.has(path))) return [];
    const to = [...new Set(added.flatMap((path) => parentsOf(path).reverse()))].find((folder) =>
      inside.every((path) => {
        const blob = after.get(folder + path.slice(from.length));
        return related.has(path) ? blob === before.get(path) : blob !== undefined;
      }),
    );
    return to === undefined ? [] : [from, to];
  });
}

/** New helpers and data that the code itself, or a permitted test, cannot do without. */
function neededHelpers({ change, testChanges }: GateInput): Set<string> {
  const helpers = testChanges.filter(
    ({ path, role, status }) =>
      role !== 'harness' && status === 'added' && !isNamedAsTest(path) && !/__init__\.py$/.test(path),
  );
  const related = new Set(testChanges.map(({ path }) => path));
  const code = change.files.filter(({ path }) => !related.has(path));
  const users = [...code, ...testChanges.filter(({ permission }) => permission)];
  const byName = new Map<string, TestChange[]>();
  for (const helper of helpers) {
    const name = posix.parse(helper.path).name.replace(/\..*/, '');
    const namesakes = byName.get(name) ?? [];
    namesakes.push(helper);
    byName.set(name, namesakes);
  }
  const needed = new Set<string>();
  for (const user of users) {
    const lines = user.added
      .map(({ text }) => text)
      .filter((text) => !/^\s*(\/\/|#(?!include)|\*)/.test(text));
    const words = new Set(lines.flatMap((text) => text.split(/[^\w-]+/)));
    for (const helper of [...words].flatMap((word) => byName.get(word) ?? [])) {
      const named = related.has(user.path) || words.has(posix.basename(posix.dirname(helper.path)));
      if (!named || needed.has(helper.path)) continue;
      needed.add(helper.path);
      users.push(helper);
    }
  }
  return needed;
}

/** Existing helpers that only gained lines, among them a definition that a permitted test now uses. */
function extendedHelpers({ testChanges }: GateInput): string[] {
  const textOf = ({ added }: TestChange): string => added.map(({ text }) => text).join('\n');
  const users = testChanges.filter(({ permission, role }) => permission && role === 'test');
  const used = new Set(users.flatMap((user) => textOf(user).split(/\W+/)));
  return testChanges
    .filter(
      ({ path, status, removed }) => status === 'modified' && removed.length === 0 && !isNamedAsTest(path),
    )
    .filter((helper) => [...textOf(helper).matchAll(DEFINITION)].some(([, name = '']) => used.has(name)))
    .map(({ path }) => path);
}
