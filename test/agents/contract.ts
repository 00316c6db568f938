import { randomInt } from 'node:crypto';
import { describeAgent, inspectAgent, runAgent } from '../../src/agents/index.ts';
import { NO_USAGE } from '../../src/domain/usage.ts';
import { endJobs } from '../../src/jobs/index.ts';
import { type CliName, DUMMY_KEY } from '../support/agent-clis.ts';
import { TOKENS } from '../support/model-server.ts';
import { until } from '../support/until.ts';
import { isRunning, JUDGE, OK, openCli, READER } from './test-agent.ts';

const PROJECT_ENV = `ANTHROPIC_AUTH_TOKEN=project-key
OPENAI_PROJECT=project-key
GEMINI_CLI_CUSTOM_HEADERS="x-key: project-key"
`;

const never = new AbortController().signal;

/** What every adapter promises, shown with its real CLI. */
export function describeContract(name: CliName, instructionsFile: string) {
  describe(`${name} keeps the contract`, () => {
    test('delivers a story, and resumes with its usage counted once', async () => {
      const { bench, model } = await openCli(name);
      bench.commit(instructionsFile, 'Always mention pelicans.');
      bench.write('.env', PROJECT_ENV);
      const summary = `Done with ${DUMMY_KEY}`;
      model.play([{ run: 'echo hello > greeting.txt' }, { reply: { ...OK, summary, notes: ['Uses sh'] } }]);
      const call = bench.request({ prompt: '/usage of the word walrus' });
      const first = await runAgent(call, never);

      expect(first.ending).toMatchObject({ reply: { summary: 'Done with [secret]', notes: ['Uses sh'] } });
      expect(bench.read('greeting.txt')).toBe('hello\n');
      expect(model.requests[0].text).toContain('Always mention pelicans.');
      expect(JSON.stringify(model.requests[0].headers)).not.toContain('project-key');
      expect(bench.progress(call)).toContainEqual(expect.objectContaining({ kind: 'tool' }));
      expect(JSON.stringify(bench.progress(call))).not.toContain(DUMMY_KEY);
      expect(await runAgent(call, never)).toEqual(first);
      expect(model.requests).toHaveLength(2);

      model.play([{ run: 'echo again >> greeting.txt' }, { reply: OK }]);
      const second = await bench.call({ session: first.session });
      expect(second.ending.kind).toBe('replied');
      expect(bench.read('greeting.txt')).toBe('hello\nagain\n');
      expect(model.requests[0].text).toContain('walrus');

      // opencode reports the tokens of a turn's last request only.
      const requests = name === 'opencode' ? 1 : 2;
      const { reportsCost } = describeAgent(bench.agent).abilities;
      expect(first.usage).toMatchObject({
        calls: 1,
        inputTokens: requests * TOKENS.input,
        outputTokens: requests * TOKENS.output,
        cacheReadTokens: requests * TOKENS.cacheRead,
        unpricedCalls: reportsCost ? 0 : 1,
      });
      expect(second.usage).toEqual({
        ...first.usage,
        costUsd: reportsCost ? expect.closeTo(first.usage.costUsd!, 8) : null,
      });
    });

    test('lets a read-only role read, and not write', async () => {
      const { bench, model } = await openCli(name);
      bench.write('facts.txt', 'Otters hold hands.');
      model.play([
        { write: bench.path('written.txt'), content: 'no' },
        { run: 'touch touched.txt' },
        { read: bench.path('facts.txt') },
        { reply: { ...OK, outcome: 'rejected' } },
      ]);
      const { ending } = await bench.call(READER);

      expect(ending).toMatchObject({ reply: { outcome: 'rejected' } });
      expect([bench.read('written.txt'), bench.read('touched.txt')]).toEqual([undefined, undefined]);
      expect(model.requests.at(-1)!.text).toContain('Otters hold hands.');
    });

    test('lets a judge of code run tests that write files, without edit tools', async () => {
      const { bench, model } = await openCli(name);
      // By default, Codex's sandbox leaves the temporary folder open.
      if (name === 'codex')
        bench.agent.args = ['--config', 'sandbox_workspace_write.exclude_slash_tmp=false'];
      bench.write(
        'test.sh',
        'mkdir build && echo built > build/out && rm "$(mktemp)" && echo "$((6 * 7)) passed"',
      );
      model.play([
        { write: bench.path('written.txt'), content: 'no' },
        { run: 'sh test.sh' },
        { run: "cat > scratch.txt <<'END'\nprobe\nEND" },
        { run: `cp scratch.txt ${bench.root}/aside && cp ${bench.root}/aside back.txt` },
        { reply: OK },
      ]);
      const { ending } = await bench.call(JUDGE);

      expect(ending.kind).toBe('replied');
      expect(model.requests.at(-1)!.text).toContain('42 passed');
      expect(['build/out', 'scratch.txt', 'back.txt'].map((file) => bench.read(file))).toEqual([
        'built\n',
        'probe\n',
        'probe\n',
      ]);
      // The scripted model writes through Codex's shell.
      if (name !== 'codex') expect(bench.read('written.txt')).toBeUndefined();
    });

    test('takes prose about limits for neither a verdict nor a fault', async () => {
      const { bench, model } = await openCli(name);
      model.play([{ say: 'All is well. 429: you have hit your usage limit.' }]);
      expect((await bench.call(READER)).ending.kind).toBe('no-verdict');
      expect(model.requests.length).toBeLessThanOrEqual(3);
    });

    test('says when it no longer has a session', async () => {
      const { bench, model } = await openCli(name);
      const session = { id: '0198c0de-0000-4000-8000-000000000000', total: NO_USAGE };
      expect(await bench.call({ session })).toEqual({ ending: { kind: 'session-lost' }, usage: NO_USAGE });
      expect(model.requests).toEqual([]);
    });

    test.each([
      [401, 'login'],
      [429, 'rate-limit'],
      [500, 'transient'],
    ])('classifies %i as %s', async (status, kind) => {
      const { bench, model } = await openCli(name);
      model.play([{ status, headers: { 'retry-after': '0', 'retry-after-ms': '10' } }]);
      const { ending, usage } = await bench.call();
      expect(ending).toMatchObject({ kind: 'fault', fault: { kind } });
      expect(usage).toMatchObject({ calls: 1, unpricedCalls: 0 });
    });

    test("takes a filtered request for the story's failure, but first gives up a session that it resumed", async () => {
      const { bench, model } = await openCli(name);
      const { session } = await bench.call();
      model.play([{ status: 400, message: 'Output blocked by content filtering policy' }]);
      const [resumed, fresh] = [await bench.call({ session }), await bench.call()];
      expect(resumed).toMatchObject({ ending: { kind: 'session-lost' }, usage: { calls: 1 } });
      expect(fresh.ending).toMatchObject({
        kind: 'failed',
        why: expect.stringContaining('content filtering'),
      });
      expect([resumed.session, fresh.session]).toEqual([undefined, undefined]);
    });

    test('outlives its watcher, stops with no process left, and can be resumed', async () => {
      const { bench, model } = await openCli(name);
      const sleeper = `sleep ${randomInt(1e8, 1e9)}`;
      model.play([{ run: `touch started; ${sleeper}` }]);
      const call = bench.request();
      const watcher = new AbortController();
      const watching = runAgent(call, watcher.signal);
      await until(() => bench.read('started') !== undefined);
      watcher.abort(new Error('The worker is gone'));
      await expect(watching).rejects.toThrow('The worker is gone');
      expect(isRunning(sleeper)).toBe(true);

      await endJobs(call.folder);
      const { ending, session } = await runAgent(call, never);
      expect(ending).toEqual({ kind: 'interrupted' });
      expect(isRunning(sleeper)).toBe(false);

      model.play([{ reply: OK }]);
      expect(await bench.call({ session })).toMatchObject({
        ending: { kind: 'replied' },
        usage: { outputTokens: name === 'codex' ? expect.any(Number) : TOKENS.output },
        session: { id: session!.id },
      });
    });

    test('is inspected without a request to the model', async () => {
      const { bench, model } = await openCli(name);
      const login = name === 'pi' || name === 'opencode' ? 'unknown' : 'gateway';
      expect(await inspectAgent(bench.agent)).toMatchObject({ found: true, tested: true, login });
      expect(model.requests).toEqual([]);
    });
  });
}
