// Tells whether test files stay inside their own process, by following all that they load. A wrong no costs only time.
import { posix } from 'node:path';
import type { GateInput } from '../gate-input.ts';
import { JAVASCRIPT_FILE } from './languages.ts';

const MOST_FILES = 200;
const EXTENSIONS = ['', '.js', '.cjs', '.mjs', '.jsx', '.ts', '.cts', '.mts', '.tsx', '.json'];
const JAVASCRIPT_LOAD = /\b(?:from|import|require)\s*\(?\s*['"]([^'"\n]*)['"]/g;
const GO_IMPORTS = /^\s*import\s*(?:\([^)]*\)|.*)/gm;

/** Any other package may be a database's client. */
const HARMLESS_IN_JAVASCRIPT =
  /^(node:test|vitest|chai|@jest\/globals|(node:)?(assert(\/strict)?|buffer|crypto|events|path|querystring|stream|timers(\/promises)?|url|util))$/;
const HARMLESS_IN_GO =
  /^(testing|bufio|bytes|cmp|context|errors|fmt|io|maps|reflect|regexp|slices|sort|strconv|strings|time|(container|crypto|encoding|hash|math|sync|unicode)(\/.*)?|github\.com\/stretchr\/testify\/(assert|require))$/;
/** What needs no import. */
const GLOBAL_ACCESS =
  /\b(fetch|WebSocket|EventSource|localStorage|process\.(kill|chdir|report)|import\.meta\.resolve|importActual|requireActual)\b/;
export const COMPUTED_LOAD =
  /(?<![\w.])(require|import)\s*\((?!\s*(['"])[^'"\\]*\2\s*\))|\bimport\.meta\.glob\b/;
const HIDDEN_LOAD =
  /\.constructor\b|\b(eval\b|Function\(|createRequire|getBuiltinModule|mainModule|dlopen|globalThis\[|global\[|process\[|process\.binding|module\.(require|paths|parent))|(?<![\w./"])require\b(?!\s*\(|\.([A-Z]|main\s|resolve))/;

/** Whether these files, with all that they load, use no file, process or network. It reads JavaScript, TypeScript and Go. */
export async function areSelfContained(input: GateInput, paths: string[]): Promise<boolean> {
  const files = new Set([...input.baseFiles, ...input.change.files.map(({ path }) => path)]);
  // Iterating over a set also visits what is added meanwhile.
  const loaded = new Set(paths);
  for (const path of loaded) {
    const content = await input.change.after(path);
    if (!content || path.endsWith('.json')) continue;
    const text = String(content);
    const further = path.endsWith('.go')
      ? await loadedByGo(input, files, path, text)
      : loadedByJavaScript(files, path, text);
    if (!further || loaded.size > MOST_FILES) return false;
    for (const other of further) loaded.add(other);
  }
  return true;
}

/** Gives nothing if the file may reach outside. A name counts for each file that it could mean. */
function loadedByJavaScript(files: Set<string>, path: string, text: string): string[] | undefined {
  if (
    !JAVASCRIPT_FILE.test(path) ||
    [GLOBAL_ACCESS, COMPUTED_LOAD, HIDDEN_LOAD].some((sign) => sign.test(text))
  )
    return undefined;
  const names = [...text.matchAll(JAVASCRIPT_LOAD)].map(([, name = '']) => name);
  const meanings = names
    .filter((name) => !HARMLESS_IN_JAVASCRIPT.test(name))
    .map((name) => {
      if (!name.startsWith('.')) return [];
      const place = posix.join(posix.dirname(path), name);
      // TypeScript names a file by what it compiles to.
      const stems = [place, place.replace(JAVASCRIPT_FILE, ''), posix.join(place, 'index')];
      return stems
        .flatMap((stem) => EXTENSIONS.map((extension) => stem + extension))
        .filter((file) => files.has(file));
    });
  return meanings.every(({ length }) => length > 0) ? meanings.flat() : undefined;
}

/** A file comes with the rest of its package. */
async function loadedByGo(
  { change }: GateInput,
  files: Set<string>,
  path: string,
  text: string,
): Promise<string[] | undefined> {
  const [, module] = /^module\s+(\S+)/m.exec(String(await change.after('go.mod'))) ?? [];
  const names = (text.match(GO_IMPORTS) ?? []).join('\n').match(/(?<=["`])[\w./~-]+(?=["`])/g) ?? [];
  const others = names.filter((name) => !HARMLESS_IN_GO.test(name));
  if (!module || !others.every((name) => `${name}/`.startsWith(`${module}/`))) return undefined;
  const folders = others.map((name) => name.slice(module.length + 1) || '.');
  const isLoaded = (file: string): boolean =>
    file.endsWith('_test.go')
      ? path.endsWith('_test.go') && posix.dirname(file) === posix.dirname(path)
      : [posix.dirname(path), ...folders].includes(posix.dirname(file));
  return [...files].filter((file) => file.endsWith('.go') && isLoaded(file));
}
