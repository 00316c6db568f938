import assert from 'node:assert/strict';
import type { FileTree } from '../../src/backlog/file-tree.ts';
import { loadBacklog, tickStory } from '../../src/backlog/index.ts';
import { readOwnIssue, readStrangersIssue } from '../../src/backlog/tracker/read-issue.ts';
import { commandInComment } from '../../src/delivery/text/comment-commands.ts';
import { Refusal } from '../../src/domain/refusal.ts';
import { FIXTURES } from '../backlog/fixtures.ts';
import { mutate } from './mutate.ts';
import type { Fuzzer } from './run.ts';

const ROOT = '/repository';
const WORDS = [
  ...[
    '## S9 — Sail',
    '### Notes',
    '# Top',
    '====',
    '---',
    '```',
    '~~~',
    '<!--',
    '-->',
    '> ',
    '~~',
    '| a | b |',
    '|---|---|',
  ],
  ...[
    '- [ ] Rig',
    '- [x] Moor',
    '  - [ ] ',
    '1. ',
    '[P]',
    '**',
    '- **Status:** done',
    'Status: ',
    '- **Paths:** `src/**`',
  ],
  ...[
    '- **Dependencies:** S9, #3',
    'Depends on ',
    'blocked by #',
    '- **Acceptance criteria:**',
    '  - Check: `x`',
    '[a](b)',
  ],
  ...[
    '"status": "done",',
    '"dependencies": [2],',
    '{"id": 3}',
    '"subtasks": [',
    '// ',
    '/*',
    '&a ',
    '*a',
    '? ',
    '!!set ',
    'key: |',
  ],
];
const ISSUE =
  'Read the gauge.\n\nDepends on #3\n\n### Acceptance criteria\n\n- [ ] Heights are in metres. Check: `npm test`\n\n- **Paths:** src\n';

/** A file is read or refused. A tick changes the state of one story, and nothing else of any. */
export const backlogs: Fuzzer = (random) => {
  const { file, text: original } = random.oneOf(FIXTURES);
  const input = Buffer.from(mutate(random, original, WORDS)).toString();
  const check = async () => {
    const backlog = await load(file, input).catch((error) => assert.ok(error instanceof Refusal, error));
    if (!backlog) return;
    assert.equal(
      new Set(backlog.stories.map(({ id }) => id)).size,
      backlog.stories.length,
      'Two stories have one id',
    );
    const story = backlog.stories.find(({ status }) => status.state === 'open');
    if (!story) return;
    const read = async (name: string) => (name === file ? Buffer.from(input) : undefined);
    const ticked = (await tickStory({ backlog, story, done: true, read })).get(file);
    if (!ticked) return;
    const { stories } = await load(file, ticked.toString());
    // A box that holds other space than one plain one counts towards the hash, which is in released trailers.
    const identityOf = ({ id, title, hash }) => [id, title, /\[(\s{2,}|[^\S ])\]/.test(input) || hash];
    assert.deepEqual(stories.map(identityOf), backlog.stories.map(identityOf), 'A tick changed a story');
    assert.equal(stories.find(({ id }) => id === story.id)?.status.state, 'done', 'The tick is not read');
    const reopened = stories.filter(
      ({ status }, at) => status.state !== 'done' && backlog.stories[at].status.state === 'done',
    );
    assert.deepEqual(reopened, [], 'A tick opened a story again');
  };
  return { input, check };
};

/** Any text is the story of its issue, and a stranger's gives no command. */
export const issues: Fuzzer = (random) => {
  const issue = {
    id: '1',
    title: mutate(random, 'Parse the feed', WORDS).slice(0, 255),
    body: mutate(random, ISSUE, WORDS),
  };
  const comment = mutate(random, '/tidemill answer 3f9c-1 Use metres', WORDS);
  const check = () => {
    const [own, strangers] = [readOwnIssue(issue).story, readStrangersIssue(issue).story];
    assert.deepEqual([own.id, strangers.id], ['1', '1']);
    assert.notEqual(own.status.state, 'done');
    assert.deepEqual(
      [...strangers.criteria.flatMap((criterion) => criterion.check ?? []), ...strangers.reproduce],
      [],
    );
    commandInComment(comment, ['1']);
  };
  return { input: JSON.stringify({ issue, comment }), check };
};

function load(file: string, text: string) {
  const path = `${ROOT}/${file}`;
  const isFolder = (place: string) => path.startsWith(`${place}/`);
  const files: FileTree = {
    realPath: async (place) => (place === path || isFolder(place) ? place : undefined),
    isFolder: async (place) => isFolder(place),
    entries: async () => [],
    readText: async (place) => (place === path ? text.replace(/^\ufeff/, '') : undefined),
  };
  return loadBacklog({ root: ROOT, file, files, order: 'any' });
}
