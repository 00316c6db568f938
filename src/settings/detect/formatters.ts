// The formatters that a repository uses, as `after-agent` hooks.
import { simpleCommands } from './simple-commands.ts';
import type { CiStep } from './ci/step.ts';
import { type DetectedCommands, packagesOf } from './commands.ts';
import { javascriptTool, managerOf, packageJson } from './javascript.ts';
import { pythonTool } from './python.ts';
import { commandIn, dig, filesOfFolder, type RepositoryFiles } from './repository-files.ts';
import { isLocalOnly, programsOf, rewritesFiles } from './wrapped-commands.ts';

export interface Formatter {
  run: string;
  /** A glob. */
  files: string;
}

interface Package {
  repo: RepositoryFiles;
  folder: string;
  own: RepositoryFiles;
  /** Whether CI, a commit hook, a script or a file of settings shows that the code is held to this tool. */
  uses: (pattern: RegExp) => boolean;
}

/** Fixes come before formatting, since they may leave the code unformatted. */
const SCRIPTS = [
  ['lint:fix', 'lint-fix', 'fix:lint', 'fix'],
  ['format', 'format:write', 'format:fix', 'fix:format', 'fmt', 'prettier:write', 'prettier:fix', 'prettier'],
];
const FORMATS = /^(prettier|biome|dprint|deno|oxfmt)\b/;
const OWN_PROGRAM = /^(node|tsx|(ba)?sh|python3?) |^[\w.-]+\//;
const CODE = '**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte}';
const SETTINGS =
  /^(pyproject\.toml|package\.json|Makefile|tox\.ini|\.pre-commit-config\.yaml|\.?lefthook\.ya?ml|\.lintstagedrc.*)$/;
/** These exit with 1 for faults that they cannot mend. Those are the checks' business, and the other fixes should stay. */
const DESPITE_FAULTS = '|| test $? = 1';

export function formattersOf(
  repo: RepositoryFiles,
  ci: CiStep[],
  folder: string,
  { setup }: DetectedCommands,
): Formatter[] {
  return packagesOf(repo, folder, setup).flatMap((each) => {
    const own = filesOfFolder(repo, each);
    const evidence = [
      ...ci.map(({ script }) => script),
      ...[repo, own].flatMap(({ files, read }) => [
        ...files.filter((file) => !file.includes('/')),
        ...files.filter((file) => SETTINGS.test(file)).map(read),
      ]),
    ].join('\n');
    const place = { repo, folder: each, own, uses: (pattern: RegExp) => pattern.test(evidence) };
    const found = [javascript, python, go, rust].flatMap((language) => language(place));
    return (found.length > 0 ? found : ofMakefile(place)).map(({ run, files }) => ({
      run: commandIn(each, run),
      files: each === '.' ? files : `${each}/${files}`,
    }));
  });
}

/** The package's own scripts come first, since they know which files it formats. */
function javascript(place: Package): Formatter[] {
  const { repo, own, uses } = place;
  if (!own.has('package.json')) return [];
  const manager = managerOf(repo, own);
  const [fix, format] = SCRIPTS.map((names) =>
    names
      .filter((name) => dig(packageJson(own), 'scripts', name))
      .map((name) => `${manager} run ${name}`)
      .find((run) => programsIn(place, run).some((text) => rewritesFiles(text) || isOwnFormatter(run, text))),
  );
  const fixFormats = fix !== undefined && programsIn(place, fix).some((text) => FORMATS.test(text));
  const formatFixes =
    format !== undefined && programsIn(place, format).some((text) => text.includes(' --fix'));
  const tool = (name: string, evidence: RegExp, args: string, files: string): Formatter | undefined => {
    const start = uses(evidence) ? javascriptTool(repo, own, name) : undefined;
    return start ? { run: `${start} ${args}`, files } : undefined;
  };
  const fixer = (): Formatter | undefined =>
    tool(
      'eslint',
      /^(\.eslintrc|eslint\.config\.)|"eslintConfig"/m,
      `--fix {files} ${DESPITE_FAULTS}`,
      CODE,
    ) ??
    tool('xo', /"xo"/, `--fix {files} ${DESPITE_FAULTS}`, CODE) ??
    tool('standard', /"standard"/, `--fix {files} ${DESPITE_FAULTS}`, CODE);
  const formatter = (): Formatter | undefined =>
    tool(
      'biome',
      /^biome\.jsonc?$/m,
      `check --write --no-errors-on-unmatched {files} ${DESPITE_FAULTS}`,
      '**',
    ) ??
    tool(
      'prettier',
      /^(\.prettier(rc|ignore)|prettier\.config\.)|prettier .*-|"prettier": *(\{|"[@a-z])/m,
      '--write --ignore-unknown {files}',
      '**',
    );
  return [
    fix ? { run: fix, files: '**' } : formatFixes ? undefined : fixer(),
    fixFormats ? undefined : format ? { run: format, files: '**' } : formatter(),
  ].filter((each) => each !== undefined);
}

/** Nothing is known of a program of the repository's own, so its script's name has to do. */
function isOwnFormatter(run: string, program: string): boolean {
  return (
    / (format|fmt|\w+:(fix|write))$/.test(run) &&
    OWN_PROGRAM.test(program) &&
    !/check|lint| -l\b/.test(program)
  );
}

function python({ repo, own, uses }: Package): Formatter[] {
  const tool = (name: string, evidence: RegExp, args: string): Formatter[] => {
    const start = uses(evidence) ? pythonTool(repo, own, name) : undefined;
    return start ? [{ run: `${start} ${args} {files}`, files: '**/*.{py,pyi}' }] : [];
  };
  const ruff = tool('ruff', /ruff[ .-]format/, 'format --force-exclude');
  return [
    ...tool(
      'ruff',
      /ruff check|id: ruff(-check)?\s|\[tool\.ruff|^\.?ruff\.toml$/m,
      'check --fix --exit-zero --force-exclude',
    ),
    ...tool('isort', /\bisort\b/, '--filter-files'),
    ...(ruff.length > 0 ? ruff : tool('black', /\bblack\b/, '--quiet')),
  ];
}

function go({ own, uses }: Package): Formatter[] {
  return own.has('go.mod')
    ? [{ run: `gofmt ${uses(/gofmt -s\b/) ? '-s ' : ''}-w {files}`, files: '**/*.go' }]
    : [];
}

/** rustfmt needs the edition, which Cargo gives it. */
function rust({ own, uses }: Package): Formatter[] {
  const isUsed = own.has('Cargo.toml') && uses(/cargo fmt|^\.?rustfmt\.toml$/m);
  return isUsed ? [{ run: 'cargo fmt --all', files: '**/*.rs' }] : [];
}

function ofMakefile(place: Package): Formatter[] {
  const run = ['make format', 'make fmt'].find((each) =>
    programsIn(place, each).some((text) => text !== each),
  );
  return run ? [{ run, files: '**' }] : [];
}

/** Empty for a command that does more than work on files. */
function programsIn({ repo, folder }: Package, run: string): string[] {
  return simpleCommands(run, folder)
    .filter((command) => isLocalOnly(repo, command))
    .flatMap((command) => programsOf(repo, command).map(({ text }) => text));
}
