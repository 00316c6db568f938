import fc from 'fast-check';
import { SIGNALS } from '../../src/domain/user-signals.ts';
import { listedAsks } from '../../src/scheduler/asks.ts';
import { runDetails } from '../../src/scheduler/web-ui-details.ts';
import { TestRun } from './test-run.ts';

const SEEDED = { seed: 8, numRuns: 200 };

test('whatever arrives, early, late or twice, a signal opens only the open ask that it names', () => {
  const move = fc.oneof(
    fc.record({ story: fc.constantFrom('S1', 'S2', 'S3') }),
    fc.record({
      verb: fc.constantFrom('approve', 'reject', 'answer'),
      ask: fc
        .tuple(fc.constantFrom('0001', '0002'), fc.integer({ min: 1, max: 6 }))
        .map((id) => id.join('-')),
    }),
  );
  fc.assert(
    fc.property(fc.array(move, { maxLength: 60, size: 'max' }), (moves) => {
      const play = new TestRun({ stories: 3 });
      const open = new Map<string | undefined, number>();
      const expected: object[] = [];
      for (const next of moves) {
        if ('story' in next) {
          const { id, request } = play.ask(next.story);
          open.set(id, request);
          continue;
        }
        const { verb, ask } = next;
        play.signal(verb, { ask, text: 'words' });
        // These asks do not take an answer.
        if (verb === 'answer' || !open.has(ask)) continue;
        expected.push({ type: 'grant', id: open.get(ask), grant: { verb, text: 'words' } });
        open.delete(ask);
      }
      expect(play.replies()).toEqual(expected);
      expect(play.run.asks.map(({ id }) => id)).toEqual([...open.keys()]);
    }),
    SEEDED,
  );
});

test('a malformed signal changes nothing, and is shown as ignored', () => {
  const names = fc.constantFrom(...(Object.keys(SIGNALS) as (keyof typeof SIGNALS)[]));
  fc.assert(
    fc.property(names, fc.jsonValue(), (name, payload) => {
      fc.pre(!SIGNALS[name].safeParse(payload).success);
      const play = new TestRun({ stories: 1 });
      play.ask('S1');
      const stateOf = () => JSON.stringify({ ...play.run, stories: [...play.run.stories], notices: [] });
      const before = stateOf();
      play.signal(name, payload);
      expect(stateOf()).toBe(before);
      expect(play.lastNotice()).toContain(`Ignored ${name}`);
    }),
    SEEDED,
  );
});

test('an ask holds no slot, and its story goes back to its step after the last one', () => {
  const play = new TestRun({ stories: 2, concurrency: 1 });
  play.report(
    'S1',
    { type: 'step', step: 'checking' },
    {
      type: 'want',
      id: 100,
      want: { kind: 'ask', question: { kind: 'machine', text: 'Disk full', choices: { approve: 'again' } } },
    },
  );
  const second = play.ask('S1');
  expect(play.granted(play.wantTurn('S2'))).toBeDefined();
  play.signal('approve', { ask: second.id });
  expect(play.row('S1').state).toBe('asking');
  play.signal('approve', { ask: play.run.asks[0]?.id });
  expect(play.row('S1')).toMatchObject({ state: 'checking', reason: undefined });
});

test('an ask that expires is no approval, and an action never expires', () => {
  const play = new TestRun({ stories: 2, askTimeout: 1000 });
  const { request } = play.ask('S1');
  play.report('S2', { type: 'action', id: 'key', text: 'Create a key' });
  play.wait(999);
  expect(play.granted(request)).toBeUndefined();
  play.wait(1);
  expect(play.granted(request)).toEqual({ verb: 'expired' });
  expect(play.run.asks).toMatchObject([{ id: 'key' }]);
});

test('a decision records who made it, when, and on which commit', () => {
  const play = new TestRun({ stories: 1 });
  const { id } = play.ask('S1', { commit: 'c0ffee'.repeat(6) });
  play.wait(5);
  play.signal('reject', { ask: id, text: 'Too long', by: 'someone' });
  expect(play.run.decisions).toEqual([
    {
      at: 5,
      by: 'someone',
      verb: 'reject',
      askKind: 'merge',
      waitedMs: 5,
      ask: id,
      story: 'S1',
      about: 'c0ffeec0ff: Merge?',
      text: 'Too long',
    },
  ]);
});

test("the Web UI's page keeps outside text as text, and stays small for a large run", () => {
  const play = new TestRun({ stories: 1000 });
  for (let n = 0; n < 9; n++) play.report('S2', { type: 'action', id: `key-${n}`, text: 'Create a key' });
  const { id } = play.ask('S1', { text: '<img src=x> ![a](b) | x\n# Big'.repeat(50) });
  const page = runDetails(play.run);
  expect(page).toMatch(/^\*\*10 asks wait for a person[^]*Ask [^]*Action [^]*stories landed/);
  expect(page).toContain(`{"ask":"${id}"}`);
  expect(page).not.toMatch(/<img|!\[a\]|^# Big/m);
  expect(Buffer.byteLength(page)).toBeLessThan(20_000);
});

describe('stories that wait for one outage', () => {
  function waiting() {
    const play = new TestRun({ stories: 3 });
    const question = { kind: 'machine', text: 'The base fails', choices: { approve: 'try again' } };
    const requests = ['S1', 'S2', 'S3'].map((story) =>
      play.want(story, { kind: 'ask', question, outage: 'database' }),
    );
    return { play, requests, id: listedAsks(play.run)[0].id };
  }

  test('share one ask and one notification, which outlast the story that raised them', () => {
    const { play, requests, id } = waiting();
    play.signal('skip', { story: 'S1' });
    expect(listedAsks(play.run)).toMatchObject([{ id, story: 'S2' }]);
    expect(play.run.effects.filter(({ type }) => type === 'notify')).toHaveLength(1);
    play.signal('approve', { ask: id });
    expect(requests.map((request) => play.granted(request)?.verb)).toEqual([undefined, 'approve', 'approve']);
  });

  test('all go on once one of them finds it over', () => {
    const { play, requests, id } = waiting();
    play.report('S2', { type: 'outage-over', outage: 'another' });
    expect(play.row('S3').state).toBe('asking');
    play.report('S2', { type: 'outage-over', outage: 'database' });
    expect(requests.filter((request) => !play.granted(request))).toEqual([]);
    expect(play.row('S3').state).not.toBe('asking');
    expect(play.run).toMatchObject({ asks: [], decisions: [{ verb: 'withdrawn', ask: id }] });
  });
});

test("the Web UI shows a question's options, and a signal that may mean two things leaves it open", () => {
  const play = new TestRun({ stories: 1 });
  const offer = { options: ['3 times', '5 <b>times</b>'], recommended: '3 times' };
  const { id, request } = play.ask('S1', { kind: 'question', choices: { answer: 'tell it' }, ...offer });
  expect(runDetails(play.run)).toMatch(/1\. 3 times \(recommended\)\n\n2\. 5 &#60;b/);
  play.signal('answer', { ask: id, text: '2' });
  expect(play.lastNotice()).toContain('Answer "option 2"');
  play.signal('answer', { ask: id, text: 'option 1' });
  expect(play.granted(request)).toEqual({ verb: 'answer', text: '3 times' });
});
