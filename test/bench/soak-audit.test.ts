import { auditCalls, auditForge, type ForgeFacts } from '../../bench/soak/audit.ts';
import { explainErrors } from '../../bench/soak/errors.ts';
import type { Kill } from '../../bench/soak/killer.ts';
import type { SoakStory } from '../../bench/soak/workload.ts';

const STORIES: SoakStory[] = [
  { id: 1, revision: 'review' },
  { id: 2, revision: 'after-merge' },
];
const TASKS = ['story-1', 'revision-1', 'story-2', 'revision-2'];

const soundFacts = (): ForgeFacts => ({
  commits: TASKS.map((task) => [task]),
  tip: [...TASKS],
  issues: [1, 2].map((story) => ({ story, isOpen: false, comments: ['status'] })),
  pulls: [
    { story: 1, isOpen: false, comments: ['answer', 'reply'] },
    { story: 2, isOpen: false, comments: [] },
    { story: 2, isOpen: false, comments: ['status'] },
  ],
});

const faultsIn = (facts: ForgeFacts) =>
  Object.entries(auditForge(STORIES, facts)).flatMap(([name, found]) => found.map(() => name));

test('sound work has no fault', () => expect(faultsIn(soundFacts())).toEqual([]));

test.each<[string, (facts: ForgeFacts) => unknown]>([
  ['Stories lost', ({ tip }) => tip.shift()],
  ['Stories doubled', ({ commits }) => commits.push(['story-2'])],
  ['Revisions lost', ({ tip }) => tip.pop()],
  ['Revisions doubled', ({ commits }) => commits.push(['revision-1'])],
  ['Pull requests doubled', ({ pulls }) => pulls.push({ story: 1, isOpen: false, comments: [] })],
  ['Pull requests doubled', ({ pulls }) => pulls.push({ story: 2, isOpen: false, comments: [] })],
  ['Comments doubled', ({ issues }) => issues[0].comments.push('status')],
  ['Comments doubled', ({ pulls }) => pulls[0].comments.push('answer')],
  ['Comments doubled', ({ pulls }) => pulls[0].comments.push('reply')],
  ['Comments doubled', ({ pulls }) => pulls[2].comments.push('status')],
  ['Comments lost', ({ pulls }) => pulls[0].comments.pop()],
  ['Issues or pull requests left open', ({ issues }) => (issues[1].isOpen = true)],
])('the audit counts: %s', (fault, spoil) => {
  const facts = soundFacts();
  spoil(facts);
  expect(faultsIn(facts)).toEqual([fault]);
});

test('only the last call of a killed runner may be made again', () => {
  const calls = [
    ['plan story-1', '10-5'],
    ['qa story-1', '10-5'],
    ['qa story-2', '10-9'],
    ['plan story-1', '11-5'],
    ['qa story-1', '12-5'],
    ['qa story-2', '13-5'],
  ];
  const notes = calls.map(([call, runner]) => `${call} job-${runner}-boot.\n`).join('');
  expect(auditCalls(notes, new Set(['10-5']))).toEqual({
    total: 6,
    repeated: ['plan story-1', 'qa story-2'],
    resumed: ['qa story-1'],
  });
});

test("a command's remedy and exit code belong to its explained failure, and to no later one", () => {
  const texts = ['tidemill: git fetch was killed', '  Try again.', 'Exit 1', 'Exit 1'];
  const messages = texts.map((text) => ({ command: 'revise', text, at: 2 }));
  expect(explainErrors(messages, [{ victim: 'git', at: 1 }]).unexplained).toEqual(['revise: Exit 1']);
  expect(explainErrors(messages, []).unexplained).toHaveLength(4);
});

test('an error needs a known text, and a kill or a stop that came before it', () => {
  const kills: Kill[] = [{ victim: 'worker', at: 10 }];
  const said: [string, number][] = [
    ['3 planning', 1],
    ['No worker is running. Starting one.', 5],
    ['No worker is running. Starting one.', 15],
    ['SIGKILL', 15],
    ['tidemill: something new', 15],
    ['Exit 3', 15],
    ['Exit 3', 25],
    ['Exit 1', 25],
  ];
  const messages = said.map(([text, at]) => ({ command: 'run', text, at }));
  const { explained, unexplained } = explainErrors(messages, kills, 20);
  expect([...explained.values()]).toEqual([1, 1]);
  expect(unexplained).toEqual([1, 3, 4, 5, 7].map((index) => `run: ${said[index][0]}`));
});
