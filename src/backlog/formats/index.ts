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
    name: OWN_FORMAT,
    found: /(^|\/)backlog\.md$/i,
    looks: async (source) => (await import('../syntax/story-headings.ts')).hasStorySections(source),
    order: 'any',
    strict: true,
    reader: () => import('./tidemill.ts'),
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
  return undefined;
}
