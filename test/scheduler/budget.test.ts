import fc from 'fast-check';
import { NO_USAGE } from '../../src/domain/usage.ts';
import { describeAmount, parseAmount } from '../../src/scheduler/budget-amounts.ts';
import { CAPPABLE, PLAIN } from './inputs.ts';
import { TestRun } from './test-run.ts';

const HOUR = 3_600_000;
const SEEDED = { seed: 5, numRuns: 150 };
const order = fc.infiniteStream(fc.nat());

/** Every story makes calls for ever, and they end in any order, until the budget lets none start. */
function exhaust(play: TestRun, actor, picks: Iterator<number>, cost: (allowance) => object) {
  const asked = new Set<string>();
  for (;;) {
    for (const child of play.run.children) {
      if (child.kind !== 'story' || asked.has(child.story)) continue;
      asked.add(child.story);
      play.wantTurn(child.story, actor);
    }
    const { turns } = play.run;
    if (turns.length === 0) return;
    const { story, id } = turns[picks.next().value % turns.length]!;
    play.spend(story!, id, cost(play.granted(id)?.allowance));
    asked.delete(story!);
  }
}

/** One call from start to end. */
function call(play: TestRun, story: string, usage = {}, actor = PLAIN) {
  const turn = play.wantTurn(story, actor);
  expect(play.granted(turn)).toBeDefined();
  play.spend(story, turn, usage);
}

describe('parallel calls never overshoot', () => {
  const width = fc.integer({ min: 1, max: 8 });

  test('a number of calls, for the run or for each story', () => {
    fc.assert(
      fc.property(width, fc.nat(20), fc.integer({ min: 1, max: 4 }), order, (stories, calls, each, picks) => {
        const play = new TestRun({ stories, budget: { calls, story: { calls: each } } });
        exhaust(play, PLAIN, picks, () => ({}));
        expect(play.run.usage.calls).toBe(Math.min(calls, stories * each));
        for (const { spent } of play.run.stories.values()) expect(spent.calls).toBeLessThanOrEqual(each);
        expect(play.run.asks.length).toBeGreaterThan(0);
      }),
      SEEDED,
    );
  });

  test('dollars, with an agent that stops at its allowance, whatever its calls would cost', () => {
    const prices = fc.infiniteStream(fc.integer({ min: 1, max: 300 }));
    fc.assert(
      fc.property(width, fc.integer({ min: 1, max: 9 }), prices, order, (stories, usd, cents, picks) => {
        const play = new TestRun({ stories, budget: { usd } });
        exhaust(play, CAPPABLE, picks, (allowance) => ({
          costUsd: Math.min(cents.next().value / 100, allowance.usd),
        }));
        expect(play.run.usage.costUsd).toBeCloseTo(usd);
      }),
      SEEDED,
    );
  });

  test('dollars, with an agent that cannot be stopped, while its calls cost what they did before', () => {
    fc.assert(
      fc.property(
        width,
        fc.integer({ min: 10, max: 100 }),
        fc.integer({ min: 100, max: 500 }),
        order,
        (stories, price, cents, picks) => {
          const play = new TestRun({ stories, budget: { usd: cents / 100 } });
          exhaust(play, PLAIN, picks, () => ({ costUsd: price / 100 }));
          expect(play.run.usage.calls).toBe(Math.floor(cents / price));
        },
      ),
      SEEDED,
    );
  });

  test('tokens, of which one read from a cache counts as a tenth', () => {
    fc.assert(
      fc.property(width, order, (stories, picks) => {
        const play = new TestRun({ stories, budget: { tokens: 1000 } });
        exhaust(play, PLAIN, picks, () => ({ inputTokens: 50, outputTokens: 50, cacheReadTokens: 1000 }));
        expect(play.run.usage.calls).toBe(5);
      }),
      SEEDED,
    );
  });
});

test('only one call runs at a time whose cost can neither be capped nor foreseen', () => {
  const play = new TestRun({ stories: 2, budget: { usd: 10 } });
  const [plan, qa] = [play.wantTurn('S1', PLAIN, 'plan'), play.wantTurn('S2', PLAIN, 'qa')];
  expect(play.granted(qa)).toBeUndefined();
  play.spend('S1', plan, { costUsd: 1 });
  expect(play.granted(qa)).toBeDefined();
});

test('a call that reported no cost does not lift the cap from the next', () => {
  const play = new TestRun({ stories: 1, concurrency: 1, budget: { usd: 2 } });
  call(play, 'S1', {}, CAPPABLE);
  expect(play.granted(play.wantTurn('S1', CAPPABLE))?.allowance).toEqual({ usd: 2 });
});

test('a call that was cut off keeps its share until its story says what it used', () => {
  const play = new TestRun({ stories: 2, budget: { calls: 1 } });
  play.wantTurn('S1');
  const second = play.wantTurn('S2');
  play.signal('skip', { story: 'S1' });
  const outcome = { kind: 'cut-off', reason: 'Cancelled' };
  play.report('S1', { type: 'ended', outcome, usage: { ...NO_USAGE, calls: 1 } });
  expect(play.granted(second)).toBeUndefined();
  expect(play.run.asks).toMatchObject([{ text: 'The run has used 1 call of its budget of 1 call.' }]);
});

describe('at the ceiling', () => {
  function atCeiling(options = {}) {
    const play = new TestRun({ stories: 1, budget: { usd: 1 }, ...options });
    call(play, 'S1', { costUsd: 0.6 });
    return { play, turn: play.wantTurn('S1'), ask: play.run.asks[0]!.id };
  }

  test('the ask says why the next call does not fit, and approving adds the budget again', () => {
    const { play, turn, ask } = atCeiling();
    expect(play.run.asks[0]?.text).toBe(
      'The run has used $0.60 of its budget of $1.00, and its next implement call may take $0.60.',
    );
    play.signal('approve', { ask });
    expect(play.run.budget.usd).toBe(2);
    expect(play.granted(turn)).toBeDefined();
  });

  test('an answer sets a new ceiling, and one that is none leaves the ask open', () => {
    const { play, turn, ask } = atCeiling();
    for (const text of ['yes', '0.5', '-3', '1e999', '9'.repeat(400)]) play.signal('answer', { ask, text });
    expect(play.lastNotice()).toContain('above $1.00');
    expect(play.granted(turn)).toBeUndefined();
    play.signal('answer', { ask, text: '$5' });
    expect(play.run.budget.usd).toBe(5);
    expect(play.granted(turn)).toBeDefined();
  });

  test('an ask that expires starts no call, and ends the run', () => {
    const { play, turn } = atCeiling({ askTimeout: HOUR });
    play.wait(HOUR);
    expect(play.replies().at(-1)).toMatchObject({ type: 'halt', id: turn });
    expect(play.run.windingDown).toMatch(/Nobody settled.*budget/);
  });

  test("a story's own ceiling holds up no other story", () => {
    const { play, turn, ask } = atCeiling({ stories: 2, budget: { story: { usd: 1 } } });
    call(play, 'S2', { costUsd: 0.6 });
    play.signal('reject', { ask });
    expect(play.replies().at(-1)).toMatchObject({ type: 'halt', id: turn });
    expect(play.run.windingDown).toBeUndefined();
  });
});

test("waiting for a person spends the run's time, but not the story's", () => {
  const play = new TestRun({ stories: 1, budget: { time: 8 * HOUR, story: { time: HOUR } } });
  const { id } = play.ask('S1');
  play.wait(5 * HOUR);
  play.signal('reject', { ask: id });
  call(play, 'S1');
  play.wait(3 * HOUR);
  expect(play.granted(play.wantTurn('S1'))).toBeUndefined();
  expect(play.run.asks[0]?.text).toBe('The run has used 8h of its budget of 8h.');
});

test.each([
  ['usd', 12.5],
  ['tokens', 5_000_000],
  ['calls', 1],
  ['time', 1.5 * HOUR],
] as const)('an amount of %s can be typed as it is shown', (measure, amount) => {
  expect(parseAmount(measure, describeAmount(measure, amount))).toBe(amount);
});

test('large amounts can be typed in short, and a time needs its unit', () => {
  expect(['5M', '5,000,000', '5000k tokens'].map((text) => parseAmount('tokens', text))).toEqual([
    5e6, 5e6, 5e6,
  ]);
  expect(['12', 'not 3h'].map((text) => parseAmount('time', text))).toEqual([NaN, NaN]);
});
