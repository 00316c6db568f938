import { agentKeyNames, describeAgent, inspectAgent } from '../../src/agents/index.ts';
import { openTestAgent } from './test-agent.ts';

const agent = (use: string, more = {}) => ({ use, args: [], env: [], ...more });

test('models share a provider, and commands do not', () => {
  expect(describeAgent(agent('claude', { model: 'opus' }))).toMatchObject({
    label: 'claude (opus)',
    provider: 'claude',
  });
  const [a, b] = ['--key=first', '--key=second'].map((key) =>
    describeAgent(agent('command', { command: ['/opt/bot', key] })),
  );
  expect(a).toMatchObject({
    label: 'bot',
    provider: expect.stringMatching(/^bot-[0-9a-f]{6}$/),
    program: '/opt/bot',
  });
  expect(b.provider).not.toBe(a.provider);
});

test("checks lose the agents' keys and keep their other variables", () => {
  const env = {
    HOME: openTestAgent().cwd,
    ANTHROPIC_API_KEY: 'a',
    ANTHROPIC_MODEL: 'b',
    AWS_SECRET_ACCESS_KEY: 'c',
    BOT_TOKEN: 'd',
    OUT: 'e',
  };
  const agents = [agent('claude'), agent('command', { env: ['BOT_TOKEN', 'OUT'] })];
  expect(agentKeyNames(agents, env)).toEqual(['ANTHROPIC_API_KEY', 'BOT_TOKEN']);
  expect(agentKeyNames(agents, { ...env, CLAUDE_CODE_USE_BEDROCK: '1' })).toContain('AWS_SECRET_ACCESS_KEY');
});

test('inspection notices another version, and never runs a plain command', async () => {
  const bench = openTestAgent();
  expect(await inspectAgent(agent('claude', { command: ['sh', '-c', 'echo 1.0.0'] }))).toEqual({
    found: true,
    version: '1.0.0',
    tested: false,
    login: 'unknown',
  });
  expect(await inspectAgent(agent('command', { command: ['touch', bench.path('ran')] }))).toMatchObject({
    found: true,
  });
  expect(bench.read('ran')).toBeUndefined();
  expect(await inspectAgent(agent('codex', { command: ['no-such-agent'] }))).toMatchObject({ found: false });
});

test("Claude gets a cloud's credentials when its own settings select that cloud", () => {
  const bench = openTestAgent();
  const env = { HOME: bench.cwd, AWS_SECRET_ACCESS_KEY: 'a' };
  expect(agentKeyNames([agent('claude')], env)).toEqual([]);
  bench.write('.claude/settings.json', '{ "env": { "CLAUDE_CODE_USE_BEDROCK": "1" } }');
  expect(agentKeyNames([agent('claude')], env)).toEqual(['AWS_SECRET_ACCESS_KEY']);
});

test("Gemini's selected login pays, whatever key is in the environment", async () => {
  const bench = openTestAgent();
  process.env = { PATH: process.env.PATH, HOME: bench.cwd, GEMINI_API_KEY: 'a' };
  const gemini = agent('gemini', { command: ['true'] });
  expect((await inspectAgent(gemini)).login).toBe('api-key');
  bench.write('.gemini/settings.json', '{ "security": { "auth": { "selectedType": "oauth-personal" } } }');
  expect((await inspectAgent(gemini)).login).toBe('subscription');
  bench.write(
    '.gemini/settings.json',
    '// Work\n{ "security": { "auth": { "selectedType": "vertex-ai" } } }',
  );
  expect((await inspectAgent(gemini)).login).toBe('gateway');
});
