// Adds a story to the user's own backlog file.
import { closest } from 'fastest-levenshtein';
import { constants } from 'node:fs';
import { access, readFile, readlink, stat } from 'node:fs/promises';
import path from 'node:path';
import { Refusal } from '../../domain/refusal.ts';
import type { Backlog, Story } from '../../domain/story.ts';
import { messageOf, oneLine, withEdits, withoutControls } from '../../domain/text.ts';
import { withLock } from '../../system/file-lock.ts';
import { digest, resolveLinks, unlessMissing, writeAtomically } from '../../system/files.ts';
import { openHome } from '../../system/home.ts';
import { decodeText, encodeLike, refuseLargeFile } from '../../system/text-file.ts';
import { detectFormat, type Format, formatNamed, OWN_FORMAT } from '../formats/index.ts';
import { MAX_BYTES, refuseManyLines } from '../limits.ts';
import { backlogIn } from '../load.ts';
import { bareSource, openSource } from '../open-files.ts';
import { Notes, type Source } from '../reader-types.ts';
import { LONGEST_INERT_TITLE } from '../render.ts';
import { criterionOf, hasUnquotedCheck } from '../syntax/label-values.ts';
import { asBox } from './boxes.ts';
import type { StoryDraft, StoryWriter } from './draft.ts';
import { asHeading } from './headings.ts';
import { asRalphStory, asTaskmasterTask } from './json-objects.ts';
import { nextId } from './next-id.ts';
import { addedStory } from './read-back.ts';

export interface AppendRequest extends StoryRequest {
  root: string;
  /** Undefined if there is none, or BACKLOG.md has no story yet. Its file is read again. */
  backlog: Pick<Backlog, 'path' | 'format' | 'order'> | undefined;
}

export interface StoryRequest {
  title: string;
  body?: string | undefined;
  /** Each may end in ``Check: `command` ``. */
  criteria?: string[] | undefined;
  /** The ids of the stories that it depends on. */
  after?: string[] | undefined;
  /** Ids that are not free although the file may not have them, such as those of landed stories. */
  takenIds?: string[] | undefined;
}

const WRITERS: Record<string, StoryWriter> = {
  [OWN_FORMAT]: asHeading,
  checklist: asBox,
  ralph: asRalphStory,
  taskmaster: asTaskmasterTask,
};

/** Only adds bytes, and only if all the stories then read as they should. */
export async function appendStory(request: AppendRequest): Promise<{ id: string }> {
  const name = request.backlog?.path ?? 'BACKLOG.md';
  if (request.backlog) writerOf(request.backlog.format, name);
  const file = await targetOf(path.resolve(request.root, name));
  return withLock(path.join(await openHome(), 'backlog-locks', digest(file)), async () => {
    const found = await unlessMissing(stat(file));
    const opened = found || request.backlog ? await openSource(request.root, name) : bareSource(name, '');
    const old = found ? await readFile(file) : Buffer.alloc(0);
    const { id, text } = await withStory(request, { ...opened, text: decodeText(old, name) });
    const bytes = encodeLike(old, text);
    refuseLargeFile(name, bytes.length, MAX_BYTES);
    // An editor takes no lock.
    if (!old.equals((await unlessMissing(readFile(file))) ?? Buffer.alloc(0)))
      throw new Refusal({
        file: name,
        cause: 'This file changed meanwhile.',
        remedy: 'Add the story again.',
      });
    try {
      if (found) await access(file, constants.W_OK);
      await writeAtomically(file, bytes, { flush: true, mode: found?.mode });
    } catch (error) {
      const cause = `This file cannot be written: ${messageOf(error)}`;
      throw new Refusal({ file: name, cause, remedy: 'Check its permissions, and those of its folder.' });
    }
    return { id };
  });
}

async function withStory(request: AppendRequest, source: Source): Promise<{ id: string; text: string }> {
  const { root, backlog } = request;
  const detect = (text: string): Format | undefined =>
    detectFormat({ ...source, text }, path.resolve(root, source.name));
  const detected = detect(source.text);
  const format = backlog ? formatNamed(backlog.format) : (detected ?? formatNamed(OWN_FORMAT));
  const before = await backlogIn(source, format, backlog?.order);
  const draft = draftOf(request, before, source.text);
  const entries = await format.reader.read(source, new Notes());

  const problems: string[] = [];
  for (const edit of writerOf(format.name, source.name)(draft, source.text, entries)) {
    const text = withEdits(source.text, [edit]);
    refuseLargeFile(source.name, text.length, MAX_BYTES);
    refuseManyLines(text, source.name);
    const added =
      detected === format && detect(text) !== format
        ? 'the file would be taken for another format'
        : addedStory(draft, before, await backlogIn({ ...source, text }, format, backlog?.order));
    if (typeof added !== 'string') return { id: added.id, text };
    problems.push(added);
  }
  // What is left open hides all that is added below it.
  const unclosed = before.warnings.find(({ message }) => message.includes('never closed'));
  if (unclosed)
    throw new Refusal({
      file: source.name,
      line: unclosed.line,
      cause: unclosed.message,
      remedy: 'Close it, and add the story again.',
    });
  throw byHand(
    source.name,
    `This story cannot be added: ${problems[0] ?? 'the file has no list of stories'}.`,
  );
}

function writerOf(format: string, file: string): StoryWriter {
  const writer = WRITERS[format];
  if (!writer) throw byHand(file, `Tidemill cannot add a story to a backlog in the format ${format}.`);
  return writer;
}

function byHand(file: string, cause: string): Refusal {
  return new Refusal({ file, cause, remedy: `Write it in ${file}, then run \`tidemill refresh\`.` });
}

export function draftOf(request: StoryRequest, { stories, path: file }: Backlog, text: string): StoryDraft {
  const title = oneLine(request.title, Infinity);
  if (!title)
    throw new Refusal({ cause: 'The story has no title.', remedy: 'Say in a few words what to build.' });
  if (title.length > LONGEST_INERT_TITLE)
    throw new Refusal({
      cause: `The title has ${title.length} characters, and the limit is ${LONGEST_INERT_TITLE}.`,
      remedy: 'Shorten it, and give the rest with --body.',
    });
  const criteria = (request.criteria ?? []).map((written) => oneLine(written, Infinity));
  if (criteria.includes(''))
    throw new Refusal({ cause: 'A criterion is empty.', remedy: 'Say what must hold, or leave it out.' });
  const unquoted = criteria.find(hasUnquotedCheck);
  if (unquoted)
    throw new Refusal({
      cause: `The check in "${oneLine(unquoted, 80)}" would not run.`,
      remedy:
        "Put its command in backticks, and the criterion in single quotes: 'It works. Check: `npm test`'.",
    });
  const ids = stories.map(({ id }) => id);
  return {
    id: nextId(ids, request.takenIds ?? [], text),
    title,
    body: withoutControls((request.body ?? '').replace(/\r\n?/g, '\n')).trim(),
    criteria: criteria.map(criterionOf),
    after: [...new Set((request.after ?? []).map((id) => storyNamed(id, stories, file)))],
  };
}

function storyNamed(name: string, stories: Story[], file: string): Story {
  const wanted = name.normalize().trim();
  const story =
    stories.find(({ id }) => id === wanted) ??
    stories.find(({ id }) => id.toLowerCase() === wanted.toLowerCase());
  if (story) return story;
  const ids = stories.map(({ id }) => id);
  throw new Refusal({
    file,
    cause: `There is no story ${oneLine(name, 80)} to wait for.`,
    remedy:
      ids.length > 0
        ? `The nearest is ${closest(wanted, ids)}. \`tidemill backlog\` lists them all.`
        : 'Add that story first.',
  });
}

/** Writing to a link's own path would replace the link. Its target need not exist yet. */
async function targetOf(file: string): Promise<string> {
  const real = resolveLinks(file);
  const target = await readlink(real).catch(() => undefined);
  return target === undefined ? real : resolveLinks(path.resolve(path.dirname(real), target));
}
