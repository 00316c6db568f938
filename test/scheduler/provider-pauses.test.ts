import fc from 'fast-check';
import type { AgentFault } from '../../src/domain/agent-reply.ts';
import type { Policy } from '../../src/domain/workflow-policy.ts';
import {
  isAvailable,
  recordCallStart,
  recordFault,
  recordSuccess,
  retryProvider,
} from '../../src/scheduler/provider-pauses.ts';
import { newRun, type Turn } from '../../src/scheduler/run-state.ts';
import { runSummary } from '../../src/scheduler/run-view.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

const callerOf = (provider: string) => ({
  actor: { key: provider, provider, cappable: false },
  owner: 'story-S1',
});

/** A run with one provider, whose calls the test starts and ends. */
function provider(epoch = 'epoch') {
  const identity = { runId: 'run', epoch, rules: 'rules', searchable: false };
  const run = newRun(identity, { budget: { story: {} }, outage: HOUR, repositories: {} } as Policy, {}, 0);
  const drop = (turn: Turn) => void (run.turns = run.turns.filter((other) => other !== turn));
  const call = () => {
    expect(isAvailable(run, callerOf('acme'))).toBe(true);
    const turn = { ...callerOf('acme'), strikes: recordCallStart(run, callerOf('acme')) } as Turn;
    run.turns.push(turn);
    return turn;
  };
  const fail = (turn: Turn, kind: AgentFault['kind'], retryAt?: number) => {
    drop(turn);
    recordFault(run, turn, { kind, message: 'no', retryAt });
  };
  const succeed = (turn: Turn) => {
    drop(turn);
    recordSuccess(run, turn);
  };
  const until = () => runSummary(run).pauses[0]?.until;
  /** Fails every probe until a person is asked, and gives the waits. */
  const outlast = (kind: AgentFault['kind']) => {
    const waits: number[] = [];
    for (fail(call(), kind); run.asks.length === 0; fail(call(), kind)) {
      waits.push(until() - run.now);
      run.now = until();
    }
    return waits;
  };
  return { run, call, drop, fail, succeed, until, outlast, isOpen: () => isAvailable(run, callerOf('acme')) };
}

test('a limit holds its provider until the stated reset, and then one call probes before the rest follow', () => {
  const { run, call, fail, succeed, until, isOpen } = provider();
  fail(call(), 'quota', 5 * HOUR);
  expect(until()).toBe(5 * HOUR);
  expect(isAvailable(run, callerOf('another'))).toBe(true);
  run.now = 5 * HOUR - 1;
  expect(isOpen()).toBe(false);

  run.now = 5 * HOUR;
  const probe = call();
  expect(isOpen()).toBe(false);
  succeed(probe);
  expect(isOpen()).toBe(true);
  expect(run.outages).toEqual([]);
  expect(run.asks).toEqual([]);
});

test('the rest follow a probe that keeps working, and one that never reached the provider is replaced', () => {
  const { run, call, drop, fail, until, isOpen } = provider();
  fail(call(), 'transient');
  run.now = until();
  drop(call());
  call();
  expect(isOpen()).toBe(false);
  run.now += MINUTE;
  call();
  expect(isOpen()).toBe(true);
});

test('calls that were under way at the fault neither end the wait nor shorten it, and may lengthen it', () => {
  const { run, call, fail, succeed, until } = provider();
  const turns = Array.from({ length: 5 }, call);
  fail(turns[0], 'quota', HOUR);
  succeed(turns[1]);
  fail(turns[2], 'transient');
  fail(turns[3], 'rate-limit', MINUTE);
  expect(until()).toBe(HOUR);
  fail(turns[4], 'quota', 2 * HOUR);
  expect(run.outages).toMatchObject([{ strikes: 1, wait: { until: 2 * HOUR } }]);
});

test('transient faults back off exponentially with jitter, and an outage that lasts raises one ask', () => {
  const firstWaits = new Set<number>();
  const backsOff = fc.property(fc.uuid(), (epoch) => {
    const { run, outlast } = provider(epoch);
    const waits = outlast('transient');
    for (const [index, wait] of waits.entries()) {
      const full = Math.min(2000 * 2 ** index, 5 * MINUTE);
      expect(wait).toBeGreaterThanOrEqual(full / 2);
      expect(wait).toBeLessThanOrEqual(full);
    }
    expect(run.now).toBeGreaterThanOrEqual(HOUR);
    expect(run.asks).toHaveLength(1);
    firstWaits.add(waits[0]);
  });
  fc.assert(backsOff, { seed: 1, numRuns: 20 });
  expect(firstWaits.size).toBeGreaterThan(1);
});

test('hours of sleep during a wait do not count as an outage', () => {
  const { run, call, fail } = provider();
  for (let strikes = 0; strikes < 4; strikes++) {
    fail(call(), 'transient');
    run.now += 8 * HOUR;
  }
  expect(run.asks).toEqual([]);
});

test('a missing program is waited for longer than an upgrade takes, and a full disk is not', () => {
  const missing = provider();
  missing.outlast('missing');
  expect(missing.run.now).toBeGreaterThan(MINUTE);
  expect(provider().outlast('unrecorded')).toHaveLength(2);
});

test.each(['login', 'billing', 'overage', 'model'] as const)(
  '%s raises one ask, and its answer lets one call probe',
  (kind) => {
    const { run, call, fail, isOpen } = provider();
    for (const turn of [call(), call(), call()]) fail(turn, kind);
    run.now += 24 * HOUR;
    expect(run.asks).toMatchObject([{ kind: 'provider', story: undefined }]);
    expect(isOpen()).toBe(false);

    retryProvider(run, { provider: 'acme' });
    call();
    expect(isOpen()).toBe(false);
    expect(run.asks).toEqual([]);
    expect(run.overage).toEqual(kind === 'overage' ? ['acme'] : []);
  },
);

test('overage that nobody agrees to is waited out, if its reset is stated', () => {
  const { run, call, fail, succeed, isOpen } = provider();
  for (const turn of [call(), call()]) fail(turn, 'overage', 5 * HOUR);
  expect(run.asks).toHaveLength(1);
  expect(isOpen()).toBe(false);

  run.now = 5 * HOUR;
  succeed(call());
  expect([run.asks, run.overage]).toEqual([[], []]);
});

test('an ask is withdrawn when a probe shows that the provider works', () => {
  const { run, call, fail, succeed, until } = provider();
  const [first, late] = [call(), call()];
  fail(first, 'transient');
  run.now = until();
  const probe = call();
  fail(late, 'login');
  expect(run.asks).toHaveLength(1);
  succeed(probe);
  expect(run.asks).toEqual([]);
});
