// Tells the ignored files that an agent may have meant as work from what building and testing leave behind.
import path from 'node:path';
import { parentsOf } from '../../domain/path-patterns.ts';
import { lstatOf } from '../../system/files.ts';
import { type Checkout, gitIn } from './checkout.ts';
import { IN_TEST_DATA } from './dependency-folders.ts';
import { isPackageFile } from './setup-inputs.ts';
import { filesIn } from './untracked-files.ts';

/** Nobody writes more entries than this into an ignored folder: one that is named as output is, or any other. */
const MOST_WRITTEN = { inOutput: 50, elsewhere: 2000 };

const ALWAYS_OUTPUT =
  /(^|\/)(node_modules|bower_components|\.?venv|site-packages|_build|htmlcov|DerivedData|Pods|CMakeFiles|cmake-build-[^/]*|[^/]*\.(egg-info|dSYM)|\.[^/]*(cache|tox|nox|gradle|next|nuxt|turbo|yarn|pnpm-store|nyc_output|svelte-kit|hypothesis|build|bundle|terraform|docusaurus|angular|astro|expo|vercel|output|dart_tool|idea|vscode))\//;
/** Output at the top of a package. Further down, such a folder may well hold source files. */
const OUTPUT_FOLDER =
  /^(dist|build|out|output|target|bin|obj|coverage|vendor|deps|\.?te?mp|logs?|reports?|test-results|playwright-report|generated|_?site|storybook-static|\.?scratch)$/;
/** Projects keep these in `bin/` and `build/`, and no build puts them there. */
const SCRIPT = /\.(sh|bash|ps1|conf(ig)?\.[cm]?[jt]s)$|(^|\/)Dockerfile[^/]*$/;
const OUTPUT_FILE =
  /\.(log|out|tmp|bak|orig|rej|swp|pid|lock|cache|o|a|d|so|dylib|dll|exe|class|jar|whl|tgz|py[co]|beam|prof|lcov|map|d\.[cm]?ts|tsbuildinfo|test|db|sqlite3?)$|~$|(^|\/)(\.env(\.\w+)?\.local|\.env|\.coverage[^/]*|\.\w*cache|(coverage|junit)[^/]*\.(xml|json|txt)|[\w-]*-lock\.\w+)$/;
/** A test may compare its output with one of these. */
const EXPECTED_OUTPUT = /(^|\/)(_*tests?_*|spec)\/.*\.(log|out)$/;
const COMPILED_FROM = /\.([cm]?tsx?|jsx|coffee|s[ac]ss|less|c|cc|cpp|pyx|proto|po|elm|res|vue|svelte)$/;

/** Lists what ignore rules hide. A folder that is ignored whole is one entry, which ends in a slash. */
export const LIST_IGNORED = [
  ...['ls-files', '-z', '--others', '--ignored'],
  ...['--exclude-standard', '--directory', '--no-empty-directory'],
];

export async function listIgnored(checkout: Checkout): Promise<string[]> {
  return innermostEntries((await gitIn(checkout, LIST_IGNORED)).split('\0').filter(Boolean));
}

/** Without the folders that hold other entries. */
export function innermostEntries(entries: string[]): string[] {
  const holdsOthers = new Set(entries.flatMap(parentsOf).map((parent) => `${parent}/`));
  return entries.filter((entry) => !holdsOthers.has(entry));
}

interface Surroundings {
  /** The files of the story's tree. */
  sources: () => Promise<string[]>;
  /** The user's checkout. What is there too was made by the same build. */
  userRoot: string;
}

/** The files in these entries that look as if someone wrote them. */
export async function handWrittenAmong(
  root: string,
  entries: string[],
  { sources, userRoot }: Surroundings,
): Promise<string[]> {
  const doubtful = entries.filter((entry) => !isOutput(entry) && !lstatOf(path.join(root, entry, '.git')));
  if (doubtful.length === 0) return [];
  const known = await sources();
  const packages = new Set(['.', ...known.filter(isPackageFile).map((file) => path.posix.dirname(file))]);
  const compiled = new Set(known.filter((file) => COMPILED_FROM.test(file)).flatMap(outputStemsOf));
  const tracked = new Set(known);
  const isBuilt = (file: string): boolean =>
    isOutput(file) ||
    tracked.has(file.replace(/^[^/]+\//, 'src/')) ||
    isProgram(path.join(root, file)) ||
    lstatOf(path.join(userRoot, file)) !== undefined;

  const written: string[] = [];
  for (const entry of doubtful) {
    const { dir } = path.posix.parse(entry);
    const isCompiled = (file: string): boolean =>
      !COMPILED_FROM.test(file) && compiled.has(`${dir}:${stemOf(file)}`);
    const files = outsideOutputFolders(
      (await filesIn(root, entry, MOST_WRITTEN.elsewhere)) ?? [],
      entry,
      packages,
    );
    written.push(...files.filter((file) => !tracked.has(file) && !isCompiled(file) && !isBuilt(file)));
  }
  return written;
}

export function isOutput(entry: string): boolean {
  return (
    ALWAYS_OUTPUT.test(entry) ||
    (OUTPUT_FILE.test(entry) && !IN_TEST_DATA.test(entry) && !EXPECTED_OUTPUT.test(entry))
  );
}

/** Without the files in folders of this entry that are named as output is, and are large or at the top of a package. */
function outsideOutputFolders(files: string[], entry: string, packages: Set<string>): string[] {
  const folderOf = (file: string): string | undefined =>
    parentsOf(file).find(
      (folder) => `${folder}/`.startsWith(entry) && OUTPUT_FOLDER.test(path.posix.basename(folder)),
    );
  const sizes = new Map<string | undefined, number>();
  for (const folder of files.map(folderOf)) sizes.set(folder, (sizes.get(folder) ?? 0) + 1);
  return files.filter((file) => {
    const folder = folderOf(file);
    if (folder === undefined) return true;
    const isSmall = (sizes.get(folder) ?? 0) <= MOST_WRITTEN.inOutput;
    return isSmall && (!packages.has(path.posix.dirname(folder)) || SCRIPT.test(file));
  });
}

/** What is compiled from a source file has its name, and lies in a folder above it or in an ignored one there. */
function outputStemsOf(source: string): string[] {
  return ['', ...parentsOf(source)].map((folder) => `${folder}:${stemOf(source)}`);
}

/** A compiler's executable has no extension. */
function isProgram(file: string): boolean {
  return path.extname(file) === '' && ((lstatOf(file)?.mode ?? 0) & 0o100) !== 0;
}

function stemOf(file: string): string {
  return path.posix.basename(file).replace(/(?<=.)\..*/, '');
}
