import type { Criterion, StoryStatus } from '../../domain/story.ts';
import { notePreambleIn } from '../preamble.ts';
import type { BacklogEntry, Notes, Source } from '../reader-types.ts';
import { DONE, EVERYDAY_WORDS, excluded, OPEN, priorityOf, statusFromWords } from '../status-words.ts';
import { idFromText, storyWithHash } from '../story-ids.ts';
import { parseJsonTree, setField } from '../syntax/json.ts';
import {
  describeNode,
  field,
  flagIn,
  itemsIn,
  type Node,
  objectsAmong,
  textIn,
  textsIn,
} from '../syntax/json-yaml-nodes.ts';
import { withChecks } from '../syntax/label-values.ts';

const FLAGS = ['passes', 'complete', 'completed', 'done'];
const DEPENDENCIES = ['dependsOn', 'dependencies', 'blockedBy'];
const LISTS = ['userStories', 'stories', 'tasks', 'features', 'items'];
const GROUPS = ['phases', 'epics', 'milestones', 'sprints'];
const HOLDS = ['blocked', 'skipped', 'inProgress'];

export function read(source: Source, notes: Notes): BacklogEntry[] {
  const root = parseJsonTree(source.text, source.name);
  const nodes = storiesIn(root, notes);
  const hasDependencies = nodes.some((node) => field(node, ...DEPENDENCIES));
  notePreambleIn(root, notes);

  return nodes.map((node): BacklogEntry => {
    const title = textIn(node, 'title', 'name') || textIn(node, 'description', 'story');
    const flag = FLAGS.find((name) => field(node, name));
    const story = storyWithHash(notes, {
      id: textIn(node, 'id') || idFromText(title),
      title,
      body: describeNode(node, 'description', 'story', 'category', 'details', 'technicalNotes', 'files'),
      criteria: itemsIn(node, 'acceptanceCriteria', 'acceptance', 'criteria', 'steps').flatMap(criterionOf),
      dependsOn: textsIn(node, ...DEPENDENCIES),
      priority: priorityOf(textIn(node, 'priority'), node.lines[0], notes),
      lines: node.lines,
      status: statusIn(node, flag, notes),
    });
    // The loop rewrites `notes` as it goes, so they are not part of the hash.
    story.body = [story.body, textIn(node, 'notes')].filter(Boolean).join('\n\n');
    const byStatus = !flag && field(node, 'status');
    return {
      story,
      node,
      // Ralph takes the lowest priority number first, and breaks ties by position.
      rank: story.priority,
      ordering: hasDependencies ? 'stated' : undefined,
      mark: (done) => [
        byStatus
          ? setField(node, 'status', done ? 'done' : 'pending')
          : setField(node, flag ?? 'passes', done),
      ],
    };
  });
}

/** The file's one list of stories, or else those of its phases. Any other list of work gets a warning. */
function storiesIn(root: Node, notes: Notes): Node[] {
  const own = root.items ? root : listIn(root);
  const lists = own ? [own] : itemsIn(root, ...GROUPS).flatMap((group) => listIn(group) ?? []);
  for (const [name, other] of root.fields ?? [])
    if (own && other !== own && other.items?.some((item) => field(item, ...FLAGS)))
      notes.warn(other.lines[0], `Only one list of stories is read, so "${name}" is left out.`);
  return lists.flatMap(({ items = [] }) => objectsAmong(items, notes));
}

function listIn(node: Node): Node | undefined {
  return LISTS.map((name) => field(node, name)).find((list) => list?.items?.length);
}

function statusIn(node: Node, flag: string | undefined, notes: Notes): StoryStatus {
  const [line] = node.lines;
  if (flag && flagIn(node, flag)) return DONE;
  const word = flag ? textIn(node, flag) : '';
  if (!/^(false|)$/i.test(word)) return statusFromWords(word, { open: /^no$/, done: /^yes$/ }, line, notes);
  const status = statusFromWords(textIn(node, 'status'), EVERYDAY_WORDS, line, notes);
  const hold = HOLDS.find((name) => flagIn(node, name));
  // Where a flag and a status disagree, the flag counts, as it does for the loop.
  if (status.state === 'excluded' || (status.state === 'done' && !flag)) return status;
  return hold ? excluded(`it is marked "${hold}"`) : OPEN;
}

function criterionOf(node: Node): Criterion[] {
  const text = node.text?.trim() ?? textIn(node, 'text', 'description', 'criterion', 'title');
  const criterion = withChecks(text, textsIn(node, 'testCommand'));
  return criterion.text ? [criterion] : [];
}
