import { runAgent } from '../../src/agents/index.ts';
import { replySchema } from '../../src/agents/reply-schema.ts';
import { NO_USAGE } from '../../src/domain/usage.ts';
import { endJobs, readLog } from '../../src/jobs/index.ts';
import { until } from '../support/until.ts';
import { OK, openTestAgent, READER, SETTINGS } from './test-agent.ts';

const never = new AbortController().signal;
const shell = (script: string, env: string[] = []) => ({
  use: 'command',
  command: ['sh', '-c', script],
  args: [],
  env,
});
const replying = (reply: object) => `echo '${JSON.stringify(reply)}' > "$TIDEMILL_REPLY"`;

test('gets the prompt, the request and only the variables that it was granted', async () => {
  const bench = openTestAgent();
  Object.assign(process.env, { GRANTED: 'yes', UNRELATED: 'no', ANTHROPIC_API_KEY: 'no' });
  const script = 'cat > prompt; cp "$TIDEMILL_REQUEST" request; env > env; echo working';
  const call = bench.request({ agent: shell(script, ['GRANTED']), prompt: '/as it is' });
  const result = await runAgent(call, never);

  expect(result).toMatchObject({
    ending: { reply: { outcome: 'ok' } },
    usage: { calls: 1, costUsd: null, unpricedCalls: 1 },
  });
  expect(bench.read('prompt')).toBe('/as it is');
  const { role, attempt, story } = call;
  expect(JSON.parse(bench.read('request')!)).toEqual({
    role,
    attempt,
    story,
    schema: replySchema('implement'),
  });
  expect(bench.read('env')!.split('\n')).toEqual(
    expect.arrayContaining([
      'GRANTED=yes',
      'TIDEMILL_ROLE=implement',
      'TIDEMILL_STORY=S1',
      'TIDEMILL_SLOT=3',
    ]),
  );
  expect(bench.read('env')).not.toMatch(/UNRELATED|ANTHROPIC/);
  expect(await readLog(call.folder, 'stdout', { maxBytes: 100 })).toBe('working\n');
});

test('runs once however often it is called', async () => {
  const bench = openTestAgent();
  const call = bench.request({ agent: shell(`echo ran >> runs; ${replying(OK)}`) });
  const [first, second] = await Promise.all([runAgent(call, never), runAgent(call, never)]);
  expect([second, await runAgent(call, never)]).toEqual([first, first]);
  expect(bench.read('runs')).toBe('ran\n');
});

const retryAt = '2027-01-01T05:00:00Z';
const unavailable = { outcome: 'unavailable', summary: 'Busy' };

test.each([
  ['no reply', 'echo \'{"outcome":"ok","summary":"on stdout"}\'', { kind: 'no-verdict' }],
  ['a malformed reply', 'echo { > "$TIDEMILL_REPLY"', { kind: 'no-verdict' }],
  ['a huge reply', `${replying(OK)}; yes '' | head -c 2000000 >> "$TIDEMILL_REPLY"`, { kind: 'no-verdict' }],
  [
    'a deep reply',
    `(yes [ | head -n 50000; yes ] | head -n 50000) > "$TIDEMILL_REPLY"`,
    { kind: 'no-verdict' },
  ],
  ['a pipe for a reply', 'mkfifo "$TIDEMILL_REPLY"', { kind: 'no-verdict' }],
  [
    'a failure after an ok',
    `${replying(OK)}; echo boom >&2; exit 3`,
    { kind: 'failed', why: 'sh exited with code 3:\nboom' },
  ],
  ['a crash', 'kill -SEGV $$', { kind: 'failed' }],
  ['a kill', 'kill -KILL $$', { kind: 'interrupted' }],
  ['a kill of the program that it wraps', 'exit 137', { kind: 'interrupted' }],
  ['an outage', `${replying(unavailable)}; exit 1`, { fault: { kind: 'transient', message: 'Busy' } }],
  [
    'a limit',
    replying({ ...unavailable, retryAt }),
    { fault: { kind: 'rate-limit', retryAt: Date.parse(retryAt) } },
  ],
  ['an unreadable reset', replying({ ...unavailable, retryAt: 'soon' }), { fault: { kind: 'transient' } }],
  ['a missing tool', 'no-such-tool', { fault: { kind: 'missing' } }],
])('reads %s from a judge', async (_, script, ending) => {
  expect((await openTestAgent().call({ ...READER, agent: shell(script) })).ending).toMatchObject(ending);
});

test.each(['no-such-agent', './not-executable'])('%s is missing, and no call', async (program) => {
  const bench = openTestAgent();
  bench.write('not-executable', '');
  const result = await bench.call({ agent: { ...bench.agent, command: [program] } });
  expect(result).toMatchObject({ ending: { fault: { kind: 'missing' } }, usage: NO_USAGE });
});

test('counts the usage of an invalid reply', async () => {
  const usage = { inputTokens: 7, outputTokens: -1, costUsd: 0.5 };
  expect(await openTestAgent().call({ agent: shell(replying({ outcome: 'maybe', usage })) })).toEqual({
    ending: { kind: 'no-verdict', why: expect.stringContaining('outcome') },
    usage: { ...NO_USAGE, calls: 1, inputTokens: 7, costUsd: 0.5 },
  });
});

test('masks secrets in the reply', async () => {
  const bench = openTestAgent();
  process.env.DEPLOY_TOKEN = 'a-long-secret-value';
  const { ending } = await bench.call({
    agent: shell(replying({ ...OK, notes: ['Use a-long-secret-value'] })),
  });
  expect(ending).toMatchObject({ reply: { notes: ['Use [secret]'] } });
});

test('times out, and is interrupted when it is ended', async () => {
  const bench = openTestAgent();
  const settings = { ...SETTINGS, timeouts: { ...SETTINGS.timeouts, agent: 100 } };
  expect((await bench.call({ agent: shell('sleep 600'), settings })).ending).toEqual({ kind: 'timeout' });

  const calling = bench.call({ agent: shell('touch started; sleep 600') });
  await until(() => bench.read('started') !== undefined);
  await endJobs(bench.root);
  expect((await calling).ending).toEqual({ kind: 'interrupted' });
});

test("paths in a reply lead into no agent's worktree", async () => {
  const bench = openTestAgent();
  const summary = `Edit ${bench.cwd}/a.js in ${bench.cwd}, not ${bench.cwd}0/a.js`;
  const { ending } = await bench.call({ agent: shell(replying({ ...OK, summary })) });
  expect(ending).toMatchObject({ reply: { summary: `Edit a.js in ., not ${bench.cwd}0/a.js` } });
});
