import { revisionText } from '../../../src/client/review/comments.ts';
import { alsoAccepted, placeStories } from '../../../src/client/review/graph.ts';
import { linesOfLog } from '../../../src/client/review/log.ts';
import { metersOf } from '../../../src/client/review/meters.ts';
import { reviewOverview } from '../../../src/client/review/overview.ts';
import { timelineOf } from '../../../src/client/review/timeline.ts';
import { NO_USAGE } from '../../../src/domain/usage.ts';
import { call, proof, START, status, story } from '../report/samples.ts';

const PARTS = { asks: [], landed: new Map(), parked: [], lastActions: new Map() };
const ENDED = { phase: 'finished', endedAt: START + 5000 };
const overview = (view, rest = {}, parts = {}) => reviewOverview(status(view, rest), { ...PARTS, ...parts });

test('comments become one text, in the order of the files and their lines', () => {
  const comment = (file, line, side, code) => ({ file, line, side, code, text: ' Why? ' });
  const comments = [
    comment('b.js', 10, 'new', '  say(`hi`)'),
    comment('b.js', 9, 'old', 'go()'),
    comment('a.js', 20, 'new', ''),
  ];
  expect(revisionText('Nearly.', comments).split('\n\n')).toEqual([
    'Nearly.',
    'a.js:20: Why?',
    'b.js, removed line 9 `go()`: Why?',
    'b.js:10 `` say(`hi`) ``: Why?',
  ]);
});

test('a story lies right of all that it needs, in the first free row from theirs', () => {
  const needs = { D: ['B', 'C'], A: [], B: [], C: ['B'], E: ['B', 'elsewhere'] };
  const placed = placeStories(Object.entries(needs).map(([id, dependsOn]) => ({ id, dependsOn })));
  const places = Object.fromEntries(placed.map(({ story, column, row }) => [story.id, [column, row]]));
  expect(places).toEqual({ B: [0, 0], C: [1, 0], D: [2, 0], A: [0, 1], E: [1, 1] });
});

test('accepting a story also brings what it needs, however far back, unless that is accepted or named', () => {
  const needs = { A: [], B: ['A'], C: ['B'], D: ['C'], E: [] };
  const stories = Object.entries(needs).map(([id, dependsOn]) => ({ id, dependsOn }));
  const review = { stories, toReview: ['B', 'C', 'D', 'E'] };
  expect(alsoAccepted(review, ['D'])).toEqual(['B', 'C']);
  expect(alsoAccepted(review, ['D', 'C'])).toEqual(['B']);
});

test('what can be done to a story depends on its state, and on whether a run is live', () => {
  const stories = ['landed', 'implementing', 'parked', 'blocked', 'excluded'].map((state) =>
    story(state, { state }),
  );
  const verbs = (view) => overview({ stories, ...view }).stories.map(({ verbs }) => verbs.join(' '));
  expect(verbs({})).toEqual(['accept revise', 'guide skip', 'retry', 'skip', '']);
  expect(verbs(ENDED)).toEqual(['accept revise revert', '', 'retry', '', '']);
});

test("an earlier run's landing is listed as landed, also where the latest run leaves it out", () => {
  const unaccepted = ['S1', 'S2'].map((id) => ({ id, title: `Built ${id}` }));
  const landed = new Map([['S2', { cost: '$1.00', concerns: [{ level: 'low', details: [] }] }]]);
  const { stories, toReview } = overview(
    { stories: [story('S1', { state: 'excluded' })] },
    { unaccepted },
    { landed },
  );
  expect(stories).toMatchObject([
    { title: 'Built S1', state: 'landed', isInRun: false },
    { title: 'Built S2', state: 'landed', cost: '$1.00' },
  ]);
  expect(toReview).toEqual(['S2', 'S1']);
});

test("an earlier run's parked story is listed until the latest run takes it up", () => {
  const parked = ['S1', 'S2'].map((id) => story(id, { state: 'parked' }));
  const { stories } = overview({ stories: [story('S1', { state: 'planning' })] }, {}, { parked });
  expect(stories.map(({ state }) => state)).toEqual(['planning', 'parked']);
});

test('a meter has a share of its ceiling only where that is known', () => {
  const view = { usage: { ...NO_USAGE, calls: 10 }, budget: { usd: 5, calls: 40, time: 10_000 } };
  expect(metersOf(status(view), START + 2000)).toEqual([
    { name: 'Cost', used: 'unknown', ceiling: '$5.00' },
    { name: 'Agent calls', used: '10', ceiling: '40', share: 0.25 },
    { name: 'Tokens', used: 'unknown' },
    { name: 'Time', used: '2s', ceiling: '10s' },
  ]);
  expect(metersOf(status({ ...view, ...ENDED, waited: 4000 }), START)[3].share).toBe(0.1);
});

test('the timeline has a bar for each step, and one that still runs ends now', () => {
  const steps = [
    call('plan'),
    proof('red', { rejection: { summary: 'Red' } }),
    proof('green', { of: 'merge', story: undefined, endedAt: undefined }),
  ];
  expect(timelineOf({ status: status(), steps, now: START + 9000 })).toMatchObject({
    length: 9000,
    lanes: [
      { story: 'S1', bars: [{ kind: 'planning', from: 0, to: 1000 }, { kind: 'failed' }] },
      { name: 'Merges', bars: [{ kind: 'merging', to: 9000 }] },
    ],
  });
});

test('a long log keeps its end, and says that it was cut', () => {
  const lines = linesOfLog([{ kind: 'stdout', text: `${'line\n'.repeat(9000)}last` }], 'S1');
  expect(lines).toHaveLength(5000);
  expect([lines[0], lines.at(-1)]).toEqual([expect.stringContaining('left out'), '  last']);
});
