import { Refusal } from '../../domain/refusal.ts';
import type { Reader, Source } from '../reader.ts';

export interface Format {
  name: string;
  /** Paths at which to look for a backlog when none is named. */
  found: RegExp;
  /** Paths that settle the format, whatever the file looks like. */
  home?: RegExp;
  looks(source: Source): boolean | Promise<boolean>;
  /** The order when the settings name none. */
  order: 'file' | 'any';
  /** Whether a repeated id or a broken dependency refuses the backlog, or only sets the story aside. */
  strict?: true;
  /** Parsers are slow to load, so only the format in use loads its own. */
  reader(): Promise<Reader>;
}

export const OWN_FORMAT = 'tidemill';

/** The first that a file looks like is its format. */
export const FORMATS: Format[] = [
  {
    name: 'beads',
    found: /(^|\/)\.beads\/issues\.jsonl$/,
    looks: ({ name, text }) => /\.jsonl$/i.test(name) || /^\s*\{.*\}\r?\n\{.*"issue_type"/.test(text),
    order: 'any',
    reader: () => import('./beads.ts'),
  },
  {
    name: 'aesop',
    found: /(^|\/)tracker\.json$/i,
    looks: json(/^(?=[^]*"slug"\s*:)[^]*"(prompt|ownsFiles|testCmd)"\s*:/i),
    order: 'any',
    strict: true,
    reader: () => import('./aesop.ts'),
  },
  {
    name: 'ralph',
    found: /(^|\/)prd\.json$/i,
    looks: json(
      /"(user_?stories|passes)"\s*:/i,
      /"completed?"\s*:\s*(true|false)/,
      /"stories"\s*:\s*\[/,
      /^\s*\[[^]*"(acceptance_?criteria|steps)"\s*:/i,
    ),
    order: 'file',
    reader: () => import('./ralph.ts'),
  },
  {
    name: 'taskmaster',
    found: /(^|\/)tasks\/tasks\.json$/i,
    home: /\/tasks\/tasks\.json$/,
    looks: json(/"tasks"\s*:\s*\[/i),
    order: 'any',
    reader: () => import('./taskmaster.ts'),
  },
  {
    name: 'bmad-sprint',
    found: /(^|\/)sprint[-_]status\.ya?ml$/i,
    home: /\/sprint[-_]status\.ya?ml$/i,
    looks: ({ name, text }) => !/\.md$/i.test(name) && /^["']?development[_ -]status["']? ?:/im.test(text),
    order: 'file',
    reader: () => import('./bmad-sprint.ts'),
  },
  {
    name: 'bmad-stories',
    found: /(^|\/)stories\.ya?ml$/i,
    looks: ({ name, text }) => /\.ya?ml$/i.test(name) && /\bid["']? ?:/i.test(text),
    order: 'file',
    strict: true,
    reader: () => import('./bmad-stories.ts'),
  },
  {
    name: OWN_FORMAT,
    found: /(^|\/)backlog\.md$/i,
    looks: async (source) => (await import('../syntax/story-headings.ts')).hasStorySections(source),
    order: 'any',
    strict: true,
    reader: () => import('./tidemill.ts'),
  },
  {
    name: 'speckit',
    found: /(^|\/)specs\/[^/]+\/tasks\.md$/i,
    home: /(?<!\.kiro)\/specs\/\d{3}-[^/]+\/tasks\.md$/,
    looks: ({ text }) => /\] \**T\d{3}/.test(text) && /^#+ .{0,9}Phase/im.test(text),
    order: 'file',
    reader: () => import('./speckit.ts'),
  },
  {
    name: 'kiro',
    found: /(^|\/)\.kiro\/specs\/.+\/tasks\.md$/i,
    home: /\/\.kiro\/specs\/.+\/tasks\.md$/i,
    looks: ({ text }) =>
      /\] \d+\. /.test(text) && /_(Requirements|Depends):|^[-*] \[.\]\*? \d+\.\d/m.test(text),
    order: 'file',
    reader: () => import('./kiro.ts'),
  },
  {
    name: 'openspec',
    found: /(^|\/)openspec\/changes\/.+\/tasks\.md$/i,
    home: /\/openspec\/changes\/.+\/tasks\.md$/i,
    looks: ({ text }) => /^## \d+\. /m.test(text) && /\] \d+\.\d+ /.test(text),
    order: 'file',
    reader: () => import('./openspec.ts'),
  },
  {
    name: 'checklist',
    found: /(^|\/)(todo|tasks|@?fix_plan)\.md$/i,
    looks: ({ name, text }) => !/\.(json|ya?ml)$/i.test(name) && /\[[ xX~-]?\]/.test(text),
    order: 'any',
    reader: () => import('./checklist.ts'),
  },
];

export const FORMAT_NAMES = FORMATS.map(({ name }) => name);

export function formatNamed(name: string): Format {
  const format = FORMATS.find((each) => each.name === name.toLowerCase());
  if (format) return format;
  throw new Refusal({
    cause: `There is no format "${name}".`,
    remedy: `Use one of ${FORMAT_NAMES.join(', ')}.`,
  });
}

/** `location` is the file's absolute path. */
export async function detectFormat(source: Source, location: string): Promise<Format | undefined> {
  const atHome = FORMATS.find(({ home }) => home?.test(location));
  if (atHome) return atHome;
  for (const format of FORMATS) if (await format.looks(source)) return format;
  // Its reader can say line by line why this has no stories.
  return /\/backlog\.md$/i.test(location) ? formatNamed(OWN_FORMAT) : undefined;
}

/** JSON, by its name or its first line, that has any of these marks. */
function json(...marks: RegExp[]): Format['looks'] {
  return ({ name, text }) =>
    (/\.jsonc?$/i.test(name) || /^\s*(\[\s*)?\{/.test(text)) && marks.some((mark) => mark.test(text));
}
