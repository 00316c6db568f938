import { mkdirSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { readRecord } from '../../src/agents/call-record.ts';
import { attend } from '../../src/agents/conversation.ts';
import { openTestAgent } from './test-agent.ts';

const { jest } = import.meta;
const HOUR = 3_600_000;
const STARTED = { type: 'thread.started', thread_id: 'thread' };
const tool = (phase: string) => ({
  type: `item.${phase}`,
  item: { id: '1', type: 'command_execution', command: 'make' },
});

beforeEach(() => void jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'] }));
afterEach(() => void jest.useRealTimers());

/** Attends to a stream of Codex's events, on a clock that the test moves. */
function listen() {
  const bench = openTestAgent();
  const call = bench.request({ agent: { ...bench.agent, use: 'codex' } });
  mkdirSync(call.folder, { recursive: true });
  const stdout = new PassThrough();
  const end = jest.fn(() => void stdout.end());
  const input = { ...call, prices: {} };
  const attending = attend({
    folder: call.folder,
    input,
    stdin: new PassThrough(),
    stdout,
    mask: (text) => text,
    end,
  });
  return {
    end,
    folder: call.folder,
    progress: () => bench.progress(call),
    record: () => attending.then(() => readRecord(call.folder)),
    async hear(...events: object[]) {
      stdout.write(events.map((event) => `${JSON.stringify(event)}\n`).join(''));
      await nextTurn();
    },
  };
}

test('ends a handshake that never completes, however much the program prints', async () => {
  const { hear, record } = listen();
  for (let i = 0; i < 2; i++) {
    await hear({ type: 'banner' });
    jest.advanceTimersByTime(40_000);
  }
  expect(await record()).toEqual({ endedByAttendant: true });
});

test('waits for a slow tool, and not for a silent provider', async () => {
  const { hear, end, record } = listen();
  await hear(STARTED, tool('started'));
  jest.advanceTimersByTime(HOUR);
  expect(end).not.toHaveBeenCalled();
  await hear(tool('completed'));
  jest.advanceTimersByTime(HOUR);
  expect((await record()).outcome).toMatchObject({ fault: { kind: 'transient' } });
});

test('keeps the answer of a CLI that recovers from a rate limit and then does not exit', async () => {
  const { hear, record } = listen();
  await hear(STARTED, { type: 'error', message: 'Reconnecting (last status: 429)' });
  await hear({
    type: 'item.completed',
    item: { id: '2', type: 'agent_message', text: '{"summary":"a\u2028b"}' },
  });
  jest.advanceTimersByTime(60_000);
  await hear({ type: 'turn.completed' });
  jest.advanceTimersByTime(HOUR);
  expect((await record()).outcome).toEqual({ kind: 'answered', answer: { summary: 'a\u2028b' } });
});

test('bounds the progress', async () => {
  const { hear, end, record, progress } = listen();
  const message = {
    type: 'item.completed',
    item: { id: '2', type: 'agent_message', text: 'é'.repeat(5000) },
  };
  await hear(STARTED, ...Array(600).fill(message));
  end();
  await record();
  expect(progress().length).toBeLessThan(600);
  expect(progress().at(-1)).toMatchObject({ kind: 'notice' });
});

test('ends the call when its progress cannot be written', async () => {
  const { hear, record, folder } = listen();
  mkdirSync(`${folder}/progress.jsonl`);
  const failing = expect(record()).rejects.toThrow('EISDIR');
  await hear(STARTED, tool('started'));
  await failing;
});
