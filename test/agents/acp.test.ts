import { runAgent } from '../../src/agents/index.ts';
import { NO_USAGE } from '../../src/domain/usage.ts';
import { packageFile } from '../../src/system/package-files.ts';
import { until } from '../support/until.ts';
import { JUDGE, OK, openTestAgent, READER, SETTINGS } from './test-agent.ts';

const running = (...command: string[]) => ({ use: 'acp', command, args: [], env: [] });
const agentThat = (...behaviour: string[]) =>
  running(process.execPath, packageFile('test/agents/fixtures/acp-agent.js'), ...behaviour);

test.each([
  ['edit', 'allow_once', {}],
  ['edit', 'reject_once', READER],
  ['edit', 'reject_once', JUDGE],
  ['execute', 'reject_once', READER],
  ['execute', 'allow_once', JUDGE],
])('permission to %s is answered with %s for %j', async (kind, summary, role) => {
  expect((await openTestAgent().call({ ...role, agent: agentThat('asks', kind) })).ending).toMatchObject({
    reply: { summary },
  });
});

test.each([
  ['forgets', { reply: { summary: 'After 2 prompts' } }],
  ['echoes', { kind: 'no-verdict' }],
  ['crashes', { kind: 'failed', why: expect.stringContaining('Out of cheese') }],
  ['is-logged-out', { fault: { kind: 'login' } }],
])('an agent that %s', async (behaviour, ending) => {
  const prompt = `For example: ${JSON.stringify(OK)}`;
  expect(
    (await openTestAgent().call({ ...READER, prompt, agent: agentThat(behaviour) })).ending,
  ).toMatchObject(ending);
});

test('an agent that echoes an earlier prompt of its session gives no verdict either', async () => {
  const example = `For example: ${JSON.stringify(OK)}`;
  const call = { ...READER, prompt: 'Go on.', wholePrompt: example, agent: agentThat('says', example) };
  expect((await openTestAgent().call(call)).ending).toMatchObject({ kind: 'no-verdict' });
});

test('the schema starts the prompt, unless the session has heard it', async () => {
  const bench = openTestAgent();
  const agent = agentThat('quotes');
  const startsWith = (text: string) => ({ reply: { summary: expect.stringMatching(`^${text}`) } });
  expect((await bench.call({ agent })).ending).toMatchObject(startsWith('The schema'));
  const goingOn = await bench.call({ agent, prompt: 'Go on', wholePrompt: 'Do it' });
  expect(goingOn.ending).toMatchObject(startsWith('Go on'));
});

test('an agent that cannot load sessions has lost its session', async () => {
  const session = { id: 'the-session', total: NO_USAGE };
  expect((await openTestAgent().call({ session, agent: agentThat('asks') })).ending).toEqual({
    kind: 'session-lost',
  });
});

test('an agent that goes on for ever is stopped by its allowance or its turns', async () => {
  const bench = openTestAgent();
  const agent = agentThat('loops');
  expect((await bench.call({ agent, allowance: { usd: 2.5 } })).ending).toEqual({ kind: 'capped' });
  expect((await bench.call({ agent: { ...agent, maxTurns: 3 } })).ending).toMatchObject({ kind: 'failed' });
});

test('a program that does not speak the protocol is a fault of the launch', async () => {
  const bench = openTestAgent();
  const settings = { ...SETTINGS, timeouts: { ...SETTINGS.timeouts, agent: 200 } };
  expect(await bench.call({ agent: running('sh', '-c', 'echo Usage; echo Bad flag >&2; exit 2') })).toEqual({
    ending: { kind: 'fault', fault: { kind: 'launch', message: expect.stringContaining('Bad flag') } },
    usage: NO_USAGE,
  });
  expect((await bench.call({ agent: running('sleep', '600'), settings })).ending).toMatchObject({
    fault: { kind: 'launch' },
  });
});

test('a call whose runner was killed still gives its session and usage', async () => {
  const bench = openTestAgent();
  const call = bench.request({ agent: agentThat('waits') });
  const calling = runAgent(call, new AbortController().signal);
  await until(() => bench.read('runner') && bench.read(`${call.folder}/agent.json`)?.includes('spent'));
  process.kill(Number(bench.read('runner')), 'SIGKILL');
  expect(await calling).toMatchObject({
    ending: { kind: 'interrupted' },
    usage: { costUsd: 2 },
    session: { id: 'the-session' },
  });
});
