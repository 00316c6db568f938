import type { BacklogEntry, Notes, Source } from '../reader-types.ts';
import { statusFromWords } from '../status-words.ts';
import { storyWithHash } from '../story-ids.ts';
import {
  describeNode,
  field,
  type Node,
  objectsAmong,
  rewrite,
  textIn,
  textsIn,
} from '../syntax/json-yaml-nodes.ts';
import {
  plannedStories,
  saysDone,
  STORY_NUMBER,
  storyFilesOf,
  storyNameOf,
  type StoryText,
  textInFile,
} from './bmad-story-text.ts';

interface Listed {
  key: string;
  node: Node;
  epic?: string | undefined;
}

const WORDS = { open: /^(backlog|ready for dev|drafted)$/, done: /^done$/ };
const PLAIN_HEADER_VALUE = /(?<=^\w{1,40}: {1,40})(\w|\{[\w-]+\}).*/gm;

export const hasTextElsewhere = true;

export async function read(source: Source, notes: Notes): Promise<BacklogEntry[]> {
  // Only BMAD needs the YAML parser, which is slow to load.
  const { parseYamlTree } = await import('../syntax/yaml.ts');
  const root = parseYamlTree(withValidHeader(source.text), source.name);
  const listed = storiesIn(root, notes);
  const keys = new Set(listed.map(({ key }) => key));
  const keysByName = new Map(listed.map(({ key }) => [storyNameOf(key), key]));
  const storyFiles = await storyFilesOf(source, textIn(root, 'story_location'));
  const planned = await plannedStories(source);

  const entries: BacklogEntry[] = [];
  for (const { key, node, epic } of listed) {
    const [line] = node.lines;
    const token = field(node, 'status') ?? node;
    const status = statusFromWords(token.text ?? '', WORDS, line, notes);
    const storyFile = storyFiles.get(key.toLowerCase());
    const written = storyFile && (await source.read(storyFile));
    if (written && saysDone(written) && status.state !== 'done')
      notes.warn(
        line,
        `The story file of ${key} says that it is done. The status here is the one that counts.`,
      );
    const storyText = written ? textInFile(written) : (planned.get(storyNameOf(key)) ?? textInPlace(node));
    if (!storyText.body && storyText.criteria.length === 0 && status.state === 'open')
      notes.warn(line, `${key} has no story file and no text in epics.md, so the agent has only its name.`);
    const dependsOn = textsIn(node, 'depends_on', 'dependencies').map((id) =>
      keys.has(id) ? id : (keysByName.get(storyNameOf(id)) ?? id),
    );
    const titleInKey = key.replace(STORY_NUMBER, '').replaceAll('-', ' ');
    const story = storyWithHash(notes, {
      ...storyText,
      id: key,
      title: textIn(node, 'title', 'name') || storyText.title || titleInKey,
      ...(epic && { epic }),
      dependsOn,
      lines: node.lines,
      status,
    });
    entries.push({
      story,
      ordering: dependsOn.length > 0 ? 'stated' : undefined,
      mark: (done) => [rewrite(token, done ? 'done' : 'backlog')],
    });
  }
  return entries;
}

/** BMAD's agents write `{project-root}/docs` and `2026-03-01 (story 2: done)` unquoted, which is not YAML. */
function withValidHeader(text: string): string {
  return text.replace(PLAIN_HEADER_VALUE, (value) =>
    value.replace(/^\{([\w-]+)\}/, '($1)').replace(/:(?=\s|$)/g, ';'),
  );
}

/** BMAD lists stories after their epic's key. Its agents also nest them in the epic, as a list or a mapping. */
function storiesIn(root: Node, notes: Notes): Listed[] {
  const statuses = field(root, 'development_status') ?? field(root, 'stories');
  for (const { lines } of [root, statuses].flatMap((node) => node?.overridden ?? []))
    notes.warn(lines[0], 'This key comes again below, where it counts.');
  let latestEpic: string | undefined;
  return membersOf(statuses ?? field(root, 'epics'), notes).flatMap(({ key, node }) => {
    if (!statuses || /^epic-/i.test(key)) {
      latestEpic = key;
      return nestedIn(node, notes).map((story) => ({ ...story, epic: key }));
    }
    const epicNumber = STORY_NUMBER.exec(key)?.[1];
    return { key, node, epic: epicNumber ? `epic-${epicNumber}` : latestEpic };
  });
}

function nestedIn(epic: Node, notes: Notes): Listed[] {
  const stories = field(epic, 'stories');
  return stories
    ? membersOf(stories, notes)
    : membersOf(epic, notes).filter(({ key }) => STORY_NUMBER.test(key));
}

/** A mapping's values by key, or a list's entries by id. A retrospective is a meeting, not work. */
function membersOf(group: Node | undefined, notes: Notes): Listed[] {
  const members = objectsAmong(group?.items ?? [], notes).flatMap((node): [string, Node][] => {
    const id = textIn(node, 'key', 'id');
    return id ? [[id, node]] : [...(node.fields ?? [])];
  });
  return [...(group?.fields ?? members)].flatMap(([key, node]) =>
    /-retrospective$/i.test(key) ? [] : { key, node },
  );
}

function textInPlace(node: Node): StoryText {
  return {
    title: '',
    body: describeNode(node, 'description', 'tasks'),
    criteria: textsIn(node, 'acceptance_criteria').map((text) => ({ text })),
  };
}
