// Finds the files that only tests load. A library's own code is often among them, so what a file holds counts too.
import type { ChangedFile } from '../../domain/code-change.ts';
import { escapeRegExp } from '../../domain/text.ts';
import type { ProofRequest } from '../gate-input.ts';
import { isLockfile, isManifest } from '../manifests.ts';
import { assertionsIn, startsStatement } from '../source/assertions.ts';
import { identifiersIn } from '../source/expressions.ts';
import { moduleName, namesFile } from '../source/file-mentions.ts';
import { bareCode, languageOf } from '../source/languages.ts';
import { isProse, roleOf } from './file-roles.ts';

/** A `helper` asserts for the tests, and `data` holds no logic. `code` may be either a helper or the product. */
export type TestOnlyKind = 'data' | 'helper' | 'code';

type Request = Pick<ProofRequest, 'commits' | 'work'>;

const DATA = /\.(jsonl?|json5|ya?ml|toml|[ct]sv|txt|xml|ini|dat|out|properties)$/;
const DOT_FILE = /(^|\/)\.[^/]*$/;
const LOGIC = /=>|\b(function|def|lambda|func|fn|class)\b|\)\s*\{/;
const TOOLING_FOLDER = /(^|\/)(scripts?|tools?|ci|hack|bench(es|marks?)?|examples?|docs?)\//;
const MOST_DEPTH = 3;
const MOST_BETWEEN = 5;

/** Of changed files that are no tests by their names, those that only tests load. */
export async function findTestOnlyFiles(
  request: Request,
  files: ChangedFile[],
): Promise<Map<string, TestOnlyKind>> {
  const { base, commit } = request.work;
  const loadable = files.filter(
    ({ path }) =>
      (DATA.test(path) || languageOf(path)) && !isManifest(path) && !isLockfile(path) && !DOT_FILE.test(path),
  );
  const old = loadable.filter(({ status }) => status !== 'added');
  // New data cannot weaken an old test, but a new helper must not pass for the story's code.
  const added = loadable.filter(
    ({ status, added }) => status === 'added' && added.some(({ text }) => /assert|expect/.test(text)),
  );
  const [before, after] = await Promise.all([
    kindsAt(
      request,
      base,
      old.map(({ path }) => path),
    ),
    kindsAt(
      request,
      commit,
      added.map(({ path }) => path),
    ),
  ]);
  return new Map([...before, ...[...after].filter(([, kind]) => kind === 'helper')]);
}

async function kindsAt(
  request: Request,
  commit: string,
  paths: string[],
  depth = 1,
): Promise<Map<string, TestOnlyKind>> {
  const kinds = new Map<string, TestOnlyKind>();
  const read = async (path: string): Promise<string> =>
    String((await request.commits.readFile(commit, path)) ?? '');
  const words = paths.flatMap((path) => [moduleName(path), ...(DATA.test(path) ? folderName(path) : [])]);
  const mentions = await request.commits.search(commit, [...new Set(words)]);

  for (const path of paths) {
    const users = usersOf(path, mentions);
    const between = users.filter((user) => !roleOf(user));
    if (users.length === 0 || between.length > (depth < MOST_DEPTH ? MOST_BETWEEN : 0)) continue;
    const found = await kindsAt(request, commit, between, depth + 1);
    const others = between.filter((user) => (found.get(user) ?? 'code') === 'code');
    // A script that writes the table does not make it the product's.
    if (others.length === users.length || others.some((user) => !TOOLING_FOLDER.test(user))) continue;

    const text = await read(path);
    const language = languageOf(path);
    const code = language ? bareCode(text, language) : '';
    if (!LOGIC.test(code) && !/\.(sh|bash)$/.test(path)) kinds.set(path, 'data');
    else {
      const usages = await Promise.all(
        users.map(async (user) => usesResultsOf(path, user, await read(user))),
      );
      const isHelper = assertionsIn({ text, code }).length > 0 && !usages.includes(true);
      kinds.set(path, isHelper ? 'helper' : 'code');
    }
  }
  return kinds;
}

/** Those that name the file or, if none does, the folder that holds it among other data. */
function usersOf(path: string, mentions: Map<string, string[]>): string[] {
  const where = (test: (line: string) => boolean): string[] =>
    [...mentions].flatMap(([user, lines]) =>
      user !== path && !isProse(user) && !DOT_FILE.test(user) && lines.some(test) ? [user] : [],
    );
  const named = where((line) => namesFile(line, path));
  const [folder] = folderName(path);
  if (named.length > 0 || !DATA.test(path) || folder === undefined) return named;
  const asFolder = new RegExp(`['"\`/]${escapeRegExp(folder)}['"\`/]`);
  return where((line) => asFolder.test(line));
}

function folderName(path: string): string[] {
  return path.split('/').slice(-2, -1);
}

/** Tests examine what the product gives. They call a helper that asserts as a statement of its own. */
function usesResultsOf(path: string, user: string, text: string): boolean {
  const language = languageOf(user);
  if (!language) return true;
  const [lines, bare] = [text.split('\n'), bareCode(text, language).split('\n')];
  const isImport = lines.map((line) => namesFile(line, path));
  const imported = identifiersIn(bare.filter((_, index) => isImport[index]).join(' '));
  const code = bare.filter((_, index) => !isImport[index]).join('\n');
  const calls = [...code.matchAll(/(?<![\w.])(\w+)(?:(?:\.|::)\w+)*\(/g)].filter(
    ([, name = '']) => name === moduleName(path) || (name !== 'require' && imported.includes(name)),
  );
  return calls.length === 0 || calls.some(({ index }) => !startsStatement(code, index));
}
