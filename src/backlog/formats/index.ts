import { Refusal } from '../../domain/refusal.ts';
import type { Reader, Source } from '../reader-types.ts';
import { hasStorySections } from '../syntax/story-headings.ts';
import * as aesop from './aesop.ts';
import * as backlogMd from './backlog-md.ts';
import * as beads from './beads.ts';
import * as bmadSprint from './bmad-sprint.ts';
import * as bmadStories from './bmad-stories.ts';
import * as checklist from './checklist.ts';
import * as kiro from './kiro.ts';
import * as openspec from './openspec.ts';
import * as ralph from './ralph.ts';
import * as speckit from './speckit.ts';
import * as taskmaster from './taskmaster.ts';
import * as tidemill from './tidemill.ts';

export interface Format {
  name: string;
  /** Paths at which to look for a backlog when none is named. */
  found?: RegExp;
  /** For a backlog that is a folder: the absolute paths of the files that show it to be one. */
  foundIn?: RegExp;
  /** Paths that settle the format, whatever the file looks like. */
  home?: RegExp;
  looks: (source: Source) => boolean;
  /** The order when the settings name none. */
  order: 'file' | 'any';
  /** Whether a repeated id or a broken dependency refuses the backlog, or only sets the story aside. */
  strict?: true;
  /** How to write a story, for a refusal. It completes "Add one as". */
  form: string;
  reader: Reader;
}

export const OWN_FORMAT = 'tidemill';

/** The first that a file looks like is its format. */
export const FORMATS: Format[] = [
  {
    name: 'backlog-md',
    foundIn: /\/tasks\/\p{L}+-\d[\d.]* - [^/]*\.md$/u,
    looks: ({ name, text, isFolder }) =>
      isFolder || (backlogMd.TASK_FILE.test(name) && text.startsWith('---')),
    order: 'any',
    form: 'a task with `backlog task create`',
    reader: backlogMd,
  },
  {
    name: 'beads',
    found: /(^|\/)\.beads\/issues\.jsonl$/,
    looks: ({ name, text }) => /\.jsonl$/i.test(name) || /^\s*\{.*\}\r?\n\{.*"issue_type"/.test(text),
    order: 'any',
    form: 'an issue with `bd create`, and export the issues',
    reader: beads,
  },
  {
    name: 'aesop',
    found: /(^|\/)tracker\.json$/i,
    looks: json(/^(?=[^]*"slug"\s*:)[^]*"(prompt|ownsFiles|testCmd)"\s*:/i),
    order: 'any',
    strict: true,
    form: '{"items": [{"slug": "export", "prompt": "Add export"}]}',
    reader: aesop,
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
    form: '{"userStories": [{"id": "S1", "title": "Add export", "passes": false}]}',
    reader: ralph,
  },
  {
    name: 'taskmaster',
    found: /(^|\/)tasks\/tasks\.json$/i,
    home: /\/tasks\/tasks\.json$/,
    looks: json(/"tasks"\s*:\s*\[/i),
    order: 'any',
    form: '{"tasks": [{"id": 1, "title": "Add export", "status": "pending"}]}',
    reader: taskmaster,
  },
  {
    name: 'bmad-sprint',
    found: /(^|\/)sprint[-_]status\.ya?ml$/i,
    home: /\/sprint[-_]status\.ya?ml$/i,
    looks: ({ name, text }) => !/\.md$/i.test(name) && /^["']?development[_ -]status["']? ?:/im.test(text),
    order: 'file',
    form: '"1-1-add-export: backlog" under "development_status:"',
    reader: bmadSprint,
  },
  {
    name: 'bmad-stories',
    found: /(^|\/)stories\.ya?ml$/i,
    looks: ({ name, text }) => /\.ya?ml$/i.test(name) && /\bid["']? ?:/i.test(text),
    order: 'file',
    strict: true,
    form: '"- { id: 1, title: Add export }"',
    reader: bmadStories,
  },
  {
    name: OWN_FORMAT,
    found: /(^|\/)backlog\.md$/i,
    looks: hasStorySections,
    order: 'any',
    strict: true,
    form: 'a heading "## ID — Title", such as "## S1 — Add export"',
    reader: tidemill,
  },
  {
    name: 'speckit',
    found: /(^|\/)specs\/[^/]+\/tasks\.md$/i,
    home: /(?<!\.kiro)\/specs\/\d{3}-[^/]+\/tasks\.md$/,
    looks: ({ text }) => /\] \**T\d{3}/.test(text) && /^#+ .{0,9}Phase/im.test(text),
    order: 'file',
    form: '"- [ ] T001 Add export" under "## Phase 1: Title"',
    reader: speckit,
  },
  {
    name: 'kiro',
    found: /(^|\/)\.kiro\/specs\/.+\/tasks\.md$/i,
    home: /\/\.kiro\/specs\/.+\/tasks\.md$/i,
    looks: ({ text }) =>
      /\] \d+\. /.test(text) && /_(Requirements|Depends):|^[-*] \[.\]\*? \d+\.\d/m.test(text),
    order: 'file',
    form: '"- [ ] 1. Add export"',
    reader: kiro,
  },
  {
    name: 'openspec',
    found: /(^|\/)openspec\/changes\/.+\/tasks\.md$/i,
    home: /\/openspec\/changes\/.+\/tasks\.md$/i,
    looks: ({ text }) => /^## \d+\. /m.test(text) && /\] \d+\.\d+ /.test(text),
    order: 'file',
    form: '"- [ ] 1.1 Add export" under "## 1. Title"',
    reader: openspec,
  },
  {
    name: 'checklist',
    found: /(^|\/)(todo|tasks|@?fix_plan)\.md$/i,
    looks: ({ name, text }) => !/\.(json|ya?ml)$/i.test(name) && /\[[ xX~-]?\]/.test(text),
    order: 'any',
    form: '"- [ ] Add export"',
    reader: checklist,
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
export function detectFormat(source: Source, location: string): Format | undefined {
  const format =
    FORMATS.find(({ home }) => home?.test(location)) ?? FORMATS.find(({ looks }) => looks(source));
  if (format) return format;
  // Its reader can say line by line why this has no stories.
  return /\/backlog\.md$/i.test(location) ? formatNamed(OWN_FORMAT) : undefined;
}

/** JSON, by its name or its first line, that has any of these marks. */
function json(...marks: RegExp[]): Format['looks'] {
  return ({ name, text }) =>
    (/\.jsonc?$/i.test(name) || /^\s*(\[\s*)?\{/.test(text)) && marks.some((mark) => mark.test(text));
}
