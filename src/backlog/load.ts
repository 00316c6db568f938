import path from 'node:path';
import { type Fault, Refusal } from '../domain/refusal.ts';
import type { Backlog, BacklogOrder } from '../domain/story.ts';
import {
  dependencyFaults,
  followFileOrder,
  renameRepeats,
  setAsideBrokenDependencies,
} from './dependencies.ts';
import type { FileTree } from './file-tree.ts';
import { detectFormat, type Format, FORMAT_NAMES, formatNamed, OWN_FORMAT } from './formats/index.ts';
import { Notes, type Source } from './reader-types.ts';
import { openSource } from './open-files.ts';

const MAX_FAULTS = 1000;
const FORMS = 'a heading "## ID — Title", such as "## S1 — Add export", or a box "- [ ] Add export"';

export interface BacklogRequest {
  root: string;
  /** Relative to `root`, or absolute. */
  file: string;
  format?: string | undefined;
  order?: BacklogOrder | undefined;
  /** Whether a file with nothing like a story in it is a backlog too. */
  mayBeEmpty?: boolean | undefined;
  /** By default, the disk. */
  files?: FileTree;
}

/** Runs no command. Refuses with every fault at once. */
export async function loadBacklog(request: BacklogRequest): Promise<Backlog> {
  const source = await openSource(request.root, request.file, request.files);
  const detected = request.format
    ? formatNamed(request.format)
    : detectFormat(source, path.resolve(request.root, request.file));
  const format = detected ?? (request.mayBeEmpty ? formatNamed(OWN_FORMAT) : undefined);
  if (!format) {
    const remedy = `Write each story as ${FORMS}, or name the file's format: ${FORMAT_NAMES.join(', ')}.`;
    throw refusal(source, [{ cause: 'This file has no stories in any known format.', remedy }]);
  }
  const backlog = await backlogIn(source, format, request.order);
  const isEmptyOnPurpose = request.mayBeEmpty && backlog.warnings.length === 0;
  if (backlog.stories.length === 0 && !isEmptyOnPurpose) throw refusal(source, noStories(format, backlog));
  return backlog;
}

/** Unlike `loadBacklog`, this takes a source with no stories. */
export async function backlogIn(
  source: Source,
  format: Format,
  order: BacklogOrder = format.order,
): Promise<Backlog> {
  const notes = new Notes();
  const entries = await format.reader.read(source, notes);
  const stories = entries.map(({ story }) => story);
  const faults = [...notes.faults, ...(format.strict ? dependencyFaults(stories) : [])];
  if (stories.length > 0 && faults.length > 0)
    throw refusal(
      source,
      faults.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)),
    );

  renameRepeats(stories, notes);
  setAsideBrokenDependencies(stories, notes);
  if (order === 'file') followFileOrder(entries, notes);
  const [own, folder] = source.isFolder ? [[], source.name] : [[source.name], path.dirname(source.name)];
  const elsewhere = notes.statusFiles.map((file) => path.join(folder, file));
  return {
    path: source.name,
    format: format.name,
    order,
    stories,
    ...(notes.preamble && { preamble: notes.preamble }),
    documents: notes.documents,
    statusFiles: format.reader.close ? [] : [...own, ...elsewhere],
    warnings: notes.warnings.sort((a, b) => a.line - b.line),
  };
}

function refusal({ name }: Source, faults: Fault[]): Refusal {
  return new Refusal(...faults.slice(0, MAX_FAULTS).map((fault) => ({ file: name, ...fault })));
}

/** The warnings tend to say why: an unclosed fence, or headings without ids. */
function noStories({ name, form }: Format, { warnings }: Backlog): Fault[] {
  return [
    {
      cause: `This file has no stories (read as ${name}).`,
      remedy: `Add one as ${form}, or name another file or format.`,
    },
    ...warnings.slice(0, 5).map(({ line, message }) => ({ line, cause: message })),
  ];
}
