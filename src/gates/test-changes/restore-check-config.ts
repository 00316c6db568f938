import { applyEdits, modify, parse } from 'jsonc-parser';
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as toml from 'smol-toml';
import { normalisePath, pathMatcher } from '../../domain/path-patterns.ts';

/** Gives the story's version of a file, with the parts that configure the checks as the base has them. */
type ConfigRestorer = (story: string, base: string, context: RestoreContext) => string;

export interface RestoreContext {
  path: string;
  baseFiles: Set<string>;
  /** Whether the package script of this name affects the checks. A script that the story adds is not `inBase`. */
  runsTask: (name: string, inBase: boolean) => boolean;
}

/** One key's value on both sides. */
interface Versions {
  story: unknown;
  base: unknown;
}

type AffectsChecks = (key: string, context: RestoreContext, values: Versions) => boolean;

const RUNNERS = /\b(tests?|spec|jest|vitest|mocha|pytest|node_modules)\b/;
const BRACES = String.raw`\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\}`;

/** Files that hold both what the code needs, such as dependencies, and what configures its checks. */
const MIXED_FILES: [RegExp, ConfigRestorer][] = [
  [/^(package|composer)\.json$/, jsonKeys(packageKeyAffectsChecks)],
  [
    /^tsconfig.*\.json$/,
    jsonKeys((key) => /^(exclude|include|compilerOptions\/(strict\w*|no[A-Z]\w*|checkJs))$/.test(key)),
  ],
  [
    /^pyproject\.toml$/,
    tomlKeys(
      /^tool\/(pytest|coverage|tox|ruff|mypy|pyright|pylint|poe|taskipy)$|^tool\/(pdm|hatch\/envs\/[^/]+)\/scripts$|\/pytest11$/,
    ),
  ],
  [
    /^Cargo\.toml$/,
    tomlKeys(
      /^(test|lints|profile\/test|package\/autotests|workspace\/(default-members|lints)|(lib|bin\/\d+)\/(test|doctest|harness))$/,
    ),
  ],
  [
    /^setup\.cfg$/,
    regions([/^\[(tool:pytest|coverage:|flake8|mypy|aliases|tox:|testenv).*(\n(?!\[).*)*\n?/gm]),
  ],
  [
    /^\.npmrc$/,
    regions([/^(?![ \t]*(@|\/\/|[#;]|registry|save-|engine-|[\w-]*(peer|hoist)|fund|audit)).+\n?/gm]),
  ],
  [
    /^\.yarnrc(\.yml)?$/,
    regions([/^"?(yarn-?path|script-shell|plugins|injectEnvironmentFiles).*(\n[ \t].*)*\n?/gim]),
  ],
  [
    /^pnpm-workspace\.yaml$/,
    regions([/^(scriptShell|nodeOptions|enablePrePostScripts).*\n?|^ *- *['"]!.*\n?/gm]),
  ],
  [/^vite\.config\.\w+$/, regions([new RegExp(String.raw`\btest\s*:\s*${BRACES},?`, 'g'), /\}\)?;?\s*$/])],
  [
    /^pom\.xml$/,
    regions(
      [/<plugin>(?:(?!<\/plugin>)[^])*?(surefire|failsafe|jacoco)[^]*?<\/plugin>/g, /<\/plugins>/],
      [
        /<(skip\w*Tests|skipITs|test|groups|excludedGroups|(?:maven\.test|surefire|jacoco)\.[\w.]+)>[^<]*<\/\1>/g,
        /<\/properties>/,
      ],
      [/<testSourceDirectory>[^<]*<\/testSourceDirectory>/g, /<\/build>/],
    ),
  ],
  [
    /\.gradle(\.kts)?$/,
    regions([
      new RegExp(
        String.raw`^[ \t]*(tasks\.)?(test\b|(named|withType|getByName)\W+[Tt]est\b|gradle\.startParameter)[^{\n]*(${BRACES})?`,
        'gm',
      ),
    ]),
  ],
  [
    /\.(cs|fs|vb)proj$|^Directory\.Build\.(props|targets)$/,
    regions(
      [
        /<(IsTestProject|VSTest\w+|RunSettingsFilePath|TreatWarningsAsErrors)\b[^>]*>[^<]*<\/\1>/g,
        /<\/PropertyGroup>/,
      ],
      [/<Compile\s+Remove=[^>]*\/>/g, /<\/ItemGroup>/],
    ),
  ],
  [/^CMakeLists\.txt$/, regions([/^[ \t]*(enable_testing|add_test|set_tests_properties)\s*\([^)]*\)\n?/gim])],
  [/^(GNUm|M|m)akefile$|\.mk$/, makefile],
  [/^\.(git)?ignore$/, ignoreFile],
];

export function configRestorerFor(path: string): ConfigRestorer | undefined {
  return MIXED_FILES.find(([name]) => name.test(posix.basename(path)))?.[1];
}

function packageKeyAffectsChecks(
  key: string,
  { runsTask }: RestoreContext,
  { story, base }: Versions,
): boolean {
  if (/^workspaces(\/packages)?$/.test(key)) return dropsMembers(story, base);
  const script = /^scripts\/(.+)/.exec(key)?.[1];
  if (script === undefined)
    return /^(jest|mocha|ava|tap|nyc|c8|jasmine|babel|eslintConfig|eslintIgnore|wireit|config\/test\w*|autoload-dev\/files)$/.test(
      key,
    );
  return (
    runsTask(script, base !== undefined) ||
    (/^((pre|post)?install|prepare)$/.test(script) && RUNNERS.test(String(story)))
  );
}

/** Whether a workspace's list of packages has lost one, whose tests would then no longer run. */
function dropsMembers(story: unknown, base: unknown): boolean {
  if (!Array.isArray(base)) return false;
  const [before, after] = [base.map(String), Array.isArray(story) ? story.map(String) : []];
  const isExclusion = (glob: string): boolean => glob.startsWith('!');
  const isKept = pathMatcher(after.filter((glob) => !isExclusion(glob)));
  return (
    before.some((glob) => !isExclusion(glob) && !isKept(normalisePath(glob))) ||
    after.some((glob) => isExclusion(glob) && !before.includes(glob))
  );
}

function jsonKeys(affectsChecks: AffectsChecks): ConfigRestorer {
  return (story, base, context) => {
    const indent = /^[ \t]+/m.exec(story)?.[0] ?? '  ';
    const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
    const found = differences(parse(story), parse(base), (key, values) =>
      affectsChecks(key, context, values),
    );
    // Edits, not a rewrite, since a check may also look at the file's formatting.
    return found.reduce(
      (text, { keys, value }) => applyEdits(text, modify(text, keys, value, { formattingOptions })),
      story,
    );
  };
}

function tomlKeys(checkKeys: RegExp): ConfigRestorer {
  return (story, base) => {
    const document = toml.parse(story);
    const found = differences(
      document,
      toml.parse(base),
      (key, { story, base }) =>
        checkKeys.test(key) || (key === 'workspace/members' && dropsMembers(story, base)),
    );
    for (const { keys, value } of found) {
      const table = keys.slice(0, -1).reduce<Table>((parent, key) => (parent[key] ??= {}) as Table, document);
      table[keys.at(-1) ?? ''] = value;
    }
    return found.length > 0 ? `${toml.stringify(document)}\n` : story;
  };
}

type Table = Record<string, unknown>;

/** The keys that affect the checks and whose values differ, each with the base's value. */
function differences(
  story: unknown,
  base: unknown,
  affectsChecks: (key: string, values: Versions) => boolean,
  keys: string[] = [],
): { keys: string[]; value: unknown }[] {
  if (isDeepStrictEqual(story, base)) return [];
  if (affectsChecks(keys.join('/'), { story, base })) return [{ keys, value: base }];
  const [ours = {}, theirs = {}] = [story, base].map(
    (value) => (typeof value === 'object' ? { ...value } : {}) as Table,
  );
  return Object.keys({ ...ours, ...theirs }).flatMap((key) =>
    differences(ours[key], theirs[key], affectsChecks, [...keys, key]),
  );
}

/** Swaps each match for the base's. Those that the story removed go before the anchor, or at the end. */
function regions(...kinds: [region: RegExp, anchor?: RegExp][]): (story: string, base: string) => string {
  return (story, base) =>
    kinds.reduce((text, [region, anchor = /$/]) => {
      const originals = [...(base.match(region) ?? [])];
      const swapped = text.replace(region, () => originals.shift() ?? '');
      return originals.length === 0
        ? swapped
        : swapped.replace(anchor, (end) => `\n${originals.join('\n')}\n${end}`);
    }, story);
}

/** Rules that check, and the variables that choose their programs. Rules that only build stay the story's. */
function makefile(story: string, base: string): string {
  const checking = String.raw`(?:test|check|lint|verify|spec\b|\bci\b)`;
  const programs = [...base.matchAll(/^\t[@+-]*\$[({](\w+)/gm)].map(([, name = '']) => `|${name}`).join('');
  const lines = String.raw`(?:.*\\\n)*.*`;
  return regions(
    [
      new RegExp(
        String.raw`^(?![\s#.])(?=[^:=\n]*:(?!=))(?=(?:.*\n\t)*.*${checking})${lines}(?:\n\t${lines})*\n?`,
        'gim',
      ),
    ],
    [
      new RegExp(
        String.raw`^(?:export |override )?(?:\.?SHELL\w*|MAKEFLAGS|PATH|\w*${checking}\w*${programs})\s*[:?+]*=${lines}\n?`,
        'gim',
      ),
      /^/,
    ],
    [/^(\.(IGNORE|ONESHELL|DEFAULT_GOAL)\b|-?include ).*\n?/gm],
  )(story, base);
}

/** Linters and some runners pass over ignored files, so new lines that hide tracked ones are dropped. */
function ignoreFile(story: string, base: string, { path, baseFiles }: RestoreContext): string {
  const known = new Set(base.split('\n'));
  const hidesTrackedFile = (line: string): boolean =>
    /^[^#!\s]/.test(line) &&
    [...baseFiles].some(pathMatcher([posix.join(posix.dirname(path), /\/./.test(line) ? '' : '**', line)]));
  return story
    .split('\n')
    .filter((line) => known.has(line) || !hidesTrackedFile(line))
    .join('\n');
}
