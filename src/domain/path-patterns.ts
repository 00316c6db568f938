import picomatch from 'picomatch';

const WILDCARD = /[*?[\]{}()!]/;
const SPANS_FOLDERS = /\*\*|[{(][^})]*$/;

/** Whether some file could match both lists of globs and folders. In doubt it says yes. */
export function pathsOverlap(a: string[], b: string[]): boolean {
  return segmentsOf(a).some((left) => segmentsOf(b).some((right) => segmentsOverlap(left, right)));
}

/** Tells whether a file is one of these files, is below one of these folders, or matches one of these globs. */
export function pathMatcher(patterns: string[], { nocase = false } = {}): (path: string) => boolean {
  const entries = patterns.filter((pattern) => pattern.trim()).map(normalisePath);
  const matchers = entries.map((entry) => {
    if (entry === '') return () => true;
    // `dir/*` means the files in it and no deeper.
    const matches = picomatch(entry.endsWith('*') ? entry : [entry, `${entry}/**`], {
      dot: true,
      nonegate: true,
      nocase,
    });
    // A real name, such as `app/(shop)/[id]`, may look like a glob.
    return (path: string) => path === entry || path.startsWith(`${entry}/`) || matches(path);
  });
  return (path) => matchers.some((matches) => matches(path));
}

/** As git writes it: no `./`, and no slash at either end. The root is empty. */
export function normalisePath(path: string): string {
  return path
    .trim()
    .split('/')
    .filter((segment) => segment !== '' && segment !== '.')
    .join('/');
}

/** `a/b/c` has the parents `a` and `a/b`, and so has `a/b/c/`. */
export function parentsOf(file: string): string[] {
  const parts = file.split('/').filter(Boolean);
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join('/'));
}

function segmentsOf(patterns: string[]): string[][] {
  return patterns
    .filter((pattern) => pattern.trim())
    .map((pattern) => normalisePath(pattern).split('/').filter(Boolean));
}

function segmentsOverlap([a, ...restOfA]: string[], [b, ...restOfB]: string[]): boolean {
  // A pattern that has run out may be a folder that holds the other.
  if (a === undefined || b === undefined) return true;
  if (SPANS_FOLDERS.test(a) || SPANS_FOLDERS.test(b)) return true;
  return namesOverlap(a, b) && segmentsOverlap(restOfA, restOfB);
}

function namesOverlap(a: string, b: string): boolean {
  if (!WILDCARD.test(a) && !WILDCARD.test(b)) return a === b;
  const [startOfA, endOfA] = fixedEnds(a);
  const [startOfB, endOfB] = fixedEnds(b);
  return (
    (startOfA.startsWith(startOfB) || startOfB.startsWith(startOfA)) &&
    (endOfA.endsWith(endOfB) || endOfB.endsWith(endOfA))
  );
}

/** The text before the first wildcard and after the last. */
function fixedEnds(name: string): [string, string] {
  const parts = name.split(/[+@]\(|[*?[\]{}()!+]/);
  return [parts[0] ?? '', parts.at(-1) ?? ''];
}
