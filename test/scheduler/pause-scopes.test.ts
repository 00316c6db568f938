import type { AgentFault } from '../../src/domain/agent-reply.ts';
import { NO_USAGE } from '../../src/domain/usage.ts';
import type { AgentRef } from '../../src/domain/workflow-policy.ts';
import { PATCHES } from '../../src/scheduler/patches.ts';
import { runSummary } from '../../src/scheduler/run-view.ts';
import { childOfStory } from '../../src/scheduler/stories.ts';
import { turnFor } from './inputs.ts';
import { TestRun } from './test-run.ts';

const DAY = 86_400_000;
const SMALL: AgentRef = { key: 'small', provider: 'acme', model: 'small', cappable: false };
const LARGE: AgentRef = { key: 'large', provider: 'acme', model: 'large', cappable: false };

class PausedRun extends TestRun {
  constructor(stories: number, staging = {}) {
    super({ stories, ...staging });
    this.run.patches = [...PATCHES];
    this.run.policy.repositories['.'].cast = { usual: SMALL, stronger: LARGE, roles: {} };
  }

  /** Makes a call that ends in the fault. Gives the request for the next. */
  fail(
    story: string,
    actor: AgentRef,
    fault: Omit<AgentFault, 'message'>,
    turn = this.wantTurn(story, actor),
  ) {
    expect(this.granted(turn)).toBeDefined();
    const spent = { type: 'spent', turn, usage: NO_USAGE, fault: { ...fault, message: 'no' } };
    this.report(story, spent);
    return this.wantTurn(story, actor);
  }

  /** Has a story's calls refused until a person is asked. */
  refuse(story: string, first?: number) {
    let turn = this.fail(story, SMALL, { kind: 'refused' }, first);
    while (this.run.asks.length === 0) {
      this.wait(20_000);
      turn = this.fail(story, SMALL, { kind: 'refused' }, turn);
    }
    return turn;
  }

  isHalted(request: number) {
    return this.replies().some(({ id, type }) => id === request && type === 'halt');
  }
}

test("a model's limit holds only that model, and another model's success does not end it", () => {
  const play = new PausedRun(3);
  const next = play.fail('S1', LARGE, { kind: 'quota', ofModel: true, retryAt: DAY });
  play.spend('S2', play.wantTurn('S2', SMALL));
  const withFallback = play.want('S3', turnFor('implement', { actors: [LARGE, SMALL] }));

  expect(play.granted(withFallback)).toMatchObject({ actor: SMALL });
  expect(runSummary(play.run).pauses).toMatchObject([{ provider: 'acme', model: 'large', until: DAY }]);
  expect(play.granted(next)).toBeUndefined();
  play.wait(DAY);
  play.spend('S1', next);
  expect(play.run.outages).toEqual([]);
});

test("a provider's limit holds all its models, also after a model's own limit has reset", () => {
  const play = new PausedRun(2);
  const large = play.fail('S1', LARGE, { kind: 'quota', ofModel: true, retryAt: DAY });
  play.fail('S2', SMALL, { kind: 'quota', retryAt: 2 * DAY });
  play.wait(DAY);
  expect(play.granted(large)).toBeUndefined();
  play.wait(DAY);
  expect(play.run.turns).toHaveLength(1);
  play.spend('S1', large);
  expect(play.run.outages).toEqual([]);
});

test('any number of stories that wait for the stronger agent keep no other from starting', () => {
  const play = new PausedRun(12, { concurrency: 1 });
  play.fail('S1', LARGE, { kind: 'quota', ofModel: true, retryAt: DAY });
  for (let number = 2; number < 12; number++) play.wantTurn(`S${number}`, LARGE);
  expect(play.granted(play.wantTurn('S12', SMALL))).toBeDefined();
});

test('a story that waits for the stronger agent frees its paths', () => {
  const play = new PausedRun(2);
  const write = (story: string, actor: AgentRef) =>
    play.want(story, turnFor('implement', { actors: [actor], claim: ['src'] }));
  play.fail('S1', LARGE, { kind: 'quota', ofModel: true, retryAt: DAY }, write('S1', LARGE));
  expect(play.granted(write('S2', SMALL))).toBeDefined();
});

test('no more stories start while the usual model is paused', () => {
  const play = new PausedRun(3, { concurrency: 1 });
  play.fail('S1', SMALL, { kind: 'quota', ofModel: true, retryAt: DAY });
  play.wantTurn('S2', SMALL);
  expect(childOfStory(play.run, 'S3')).toBeUndefined();
});

test.each([
  [LARGE, false],
  [SMALL, true],
])('giving up on the model of %j ends the run: %s', (actor, ends) => {
  const play = new PausedRun(2, { askTimeout: 0 });
  const next = play.fail('S1', actor, { kind: 'model', ofModel: true });
  expect(play.isHalted(next)).toBe(true);
  expect(play.run.windingDown !== undefined).toBe(ends);
});

test('a refusal with no known cause holds only its story, and the third asks about that story', () => {
  const play = new PausedRun(2);
  const next = play.refuse('S1');
  expect(play.run.asks).toMatchObject([{ kind: 'provider', story: 'S1' }]);
  expect(play.granted(play.wantTurn('S2', SMALL))).toBeDefined();

  play.signal('reject', { ask: play.run.asks[0].id });
  expect(play.isHalted(next)).toBe(true);
  expect([play.run.windingDown, play.run.outages]).toEqual([undefined, []]);
});

test.each([
  ['has answered nobody', false, [undefined]],
  ['has answered before', true, ['S1', 'S2', 'S3']],
])('three stories are refused by an agent that %s', (_, hasAnswered, paused) => {
  const play = new PausedRun(4);
  if (hasAnswered) play.spend('S4', play.wantTurn('S4', SMALL));
  for (const story of ['S1', 'S2', 'S3']) play.fail(story, SMALL, { kind: 'refused' });
  expect(runSummary(play.run).pauses.map(({ story }) => story)).toEqual(paused);
});

test('a spend cap asks at once, and also ends at its stated reset', () => {
  const play = new PausedRun(1);
  const next = play.fail('S1', SMALL, { kind: 'billing', retryAt: DAY });
  expect(play.run.asks).toHaveLength(1);
  play.wait(DAY);
  play.spend('S1', next);
  expect(play.run.asks).toEqual([]);
});
