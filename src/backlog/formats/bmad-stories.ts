// stories.yaml is never written. A story's status is in the front matter of stories/<id>-<slug>.md.
import path from 'node:path';
import type { ApprovalGate, StoryStatus } from '../../domain/story.ts';
import { editFile } from '../edit.ts';
import { notePreambleIn } from '../preamble.ts';
import type { BacklogEntry, MarkRequest, Notes, Source } from '../reader-types.ts';
import { excluded, OPEN, statusFromWords } from '../status-words.ts';
import { slugOf, storyWithHash } from '../story-ids.ts';
import { setStatusInFrontMatter, statusInFrontMatter } from '../syntax/front-matter.ts';
import { flagIn, itemsIn, objectsAmong, textIn, textsIn } from '../syntax/json-yaml-nodes.ts';

const WORDS = { open: /^(draft|ready for dev)$/, done: /^done$/ };
const CHECKPOINTS: [string, ApprovalGate][] = [
  ['spec_checkpoint', 'plan'],
  ['done_checkpoint', 'merge'],
];

export async function read(source: Source, notes: Notes): Promise<BacklogEntry[]> {
  // Only BMAD needs the YAML parser, which is slow to load.
  const { parseYamlTree } = await import('../syntax/yaml.ts');
  const root = parseYamlTree(source.text, source.name);
  notePreambleIn(root, notes);
  const spec = await notes.attach(source, [source.beside('SPEC.md')]);
  const storyFiles = byPossibleId(await source.list(source.beside('stories')));
  const entries: BacklogEntry[] = [];
  let blocker: string | undefined;
  for (const node of objectsAmong(root.items ?? itemsIn(root, 'stories'), notes)) {
    const [line] = node.lines;
    const [id, title] = [textIn(node, 'id'), textIn(node, 'title')];
    if (!/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,99}$/u.test(id)) {
      notes.faults.push({ line, cause: `"${id}" is not an id.`, remedy: 'Use letters, digits and dashes.' });
      continue;
    }
    const files = storyFiles.get(id.toLowerCase()) ?? [];
    const status = await statusIn(files, source, line, notes);
    const story = storyWithHash(notes, {
      id,
      title,
      body: [textIn(node, 'description'), textIn(node, 'invoke_dev_with')].filter(Boolean).join('\n\n'),
      criteria: textsIn(node, 'description').map((text) => ({ text })),
      dependsOn: blocker ? [blocker] : [],
      approve: CHECKPOINTS.flatMap(([name, gate]) => (flagIn(node, name) ? gate : [])),
      context: status.state === 'done' ? spec : [...spec, ...(await notes.attach(source, files))],
      closes: textsIn(node, 'closes_deferred'),
      lines: node.lines,
      status,
    });
    // This queue is strict: nothing passes a story that cannot run.
    if (status.state === 'excluded') blocker = id;
    notes.statusFiles.push(`stories/${path.basename(files[0] ?? `${id}-${slugOf(title) || 'story'}.md`)}`);
    entries.push({ story });
  }
  for (const clash of clashes(entries)) notes.faults.push(clash);
  return entries;
}

export async function mark({ backlog, story, done, read }: MarkRequest): Promise<Map<string, Buffer>> {
  const file = backlog.statusFiles.find(
    (each) => each !== backlog.path && idsOf(each).includes(story.id.toLowerCase()),
  );
  if (!file) return new Map();
  const created = done ? Buffer.from(`# ${story.title}\n`) : undefined;
  return editFile(file, (await read(file)) ?? created, (text) => {
    const isDone = statusInFrontMatter(text)?.text.toLowerCase() === 'done';
    return isDone === done ? [] : [setStatusInFrontMatter(text, done ? 'done' : 'ready-for-dev')];
  });
}

async function statusIn(files: string[], source: Source, line: number, notes: Notes): Promise<StoryStatus> {
  const [file, another] = files;
  if (!file) return OPEN;
  if (another) return excluded(`it has several story files: ${files.join(', ')}`, false);
  if (/-(unresolved|ambiguous)\.md$/.test(file)) return excluded(`${file} asks for a person`, false);
  return statusFromWords(
    statusInFrontMatter((await source.read(file)) ?? '')?.text ?? '',
    WORDS,
    line,
    notes,
  );
}

function byPossibleId(files: string[]): Map<string, string[]> {
  const found = new Map<string, string[]>();
  for (const file of files.filter((name) => name.endsWith('.md')))
    for (const id of idsOf(file)) if (!found.get(id)?.push(file)) found.set(id, [file]);
  return found;
}

/** The ids that a name could start with: `3` and `3-2` for `3-2-export.md`. */
function idsOf(name: string): string[] {
  const parts = path.basename(name).toLowerCase().split('-');
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join('-'));
}

/** The story files of `3` and `3-2`, or of `a` and `A`, could not be told apart. */
function clashes(entries: BacklogEntry[]): Notes['faults'] {
  const ids = new Map(entries.map(({ story: { id } }) => [id.toLowerCase(), id]));
  return entries.flatMap(({ story: { id, lines } }) => {
    const stems = [...idsOf(id), id.toLowerCase()].map((stem) => ids.get(stem));
    const other = stems.find((stem) => stem !== undefined && stem !== id);
    if (!other) return [];
    const cause = `The ids ${id} and ${other} would share story files.`;
    return { line: lines[0], cause, remedy: 'Rename one.' };
  });
}
