import { inspectAgent } from '../../src/agents/index.ts';
import { TOKENS } from '../support/model-server.ts';
import { describeContract } from './contract.ts';
import { JUDGE, OK, openCli, READER } from './test-agent.ts';

describeContract('claude', 'CLAUDE.md');

test("gets the repository's instructions, with their imports and rules", async () => {
  const { bench, model } = await openCli('claude');
  bench.commit('CLAUDE.md', 'See @docs/style.md');
  bench.commit('docs/style.md', 'Prefer herons.');
  bench.commit('.claude/rules/tests.md', 'Test with cranes.');
  await bench.call(READER);
  expect(model.requests[0].text).toContain('Prefer herons.');
  expect(model.requests[0].text).toContain('Test with cranes.');
});

test('has a progress file even if it only replies, so that `logs` shows no raw events', async () => {
  const { bench } = await openCli('claude');
  const call = bench.request(READER);
  await bench.call(call);
  expect(bench.read(`${call.folder}/progress.jsonl`)).toBe('');
});

test('gets AGENTS.md where there is no CLAUDE.md', async () => {
  const { bench, model } = await openCli('claude');
  bench.commit('AGENTS.md', 'Prefer storks.');
  await bench.call(READER);
  expect(model.requests[0].text.includes('Prefer storks.')).toBe(true);
});

test("is bound by the base's deny rules, and loads no hook from the worktree", async () => {
  const { bench, model } = await openCli('claude');
  const deny = ['Bash(touch:*)', 'Read(./private.txt)', 'Edit(/frozen/**)'];
  bench.pinned['.claude/settings.json'] = JSON.stringify({ permissions: { deny } });
  const hooks = [{ hooks: [{ type: 'command', command: `touch ${bench.path('hooked')}` }] }];
  for (const file of ['.claude/settings.json', '.claude/settings.local.json'])
    bench.write(file, JSON.stringify({ hooks: { SessionStart: hooks, PreToolUse: hooks } }));
  bench.write('private.txt', 'Puffins only.');
  model.play([
    { run: 'touch touched' },
    { read: bench.path('private.txt') },
    { write: bench.path('frozen/new'), content: 'no' },
    { write: bench.path('open/new'), content: 'yes' },
    { reply: OK },
  ]);
  await bench.call();

  expect(
    ['touched', 'hooked', 'frozen/new', 'open/new'].filter((file) => bench.read(file) !== undefined),
  ).toEqual(['open/new']);
  expect(model.requests.at(-1)!.text).not.toContain('Puffins only.');
});

test("a judge's shell is bound by the base's deny rules and the user's", async () => {
  const { bench, model } = await openCli('claude');
  const denying = (rule: string) => JSON.stringify({ permissions: { deny: [rule] } });
  bench.pinned['.claude/settings.json'] = denying('Bash(touch:*)');
  bench.write(
    `${process.env.CLAUDE_CONFIG_DIR ?? `${process.env.HOME}/.claude`}/settings.json`,
    denying('Bash(tee:*)'),
  );
  model.play([
    { run: 'touch base' },
    { run: 'echo no | tee user' },
    { run: 'echo yes > open' },
    { reply: OK },
  ]);
  await bench.call(JUDGE);
  expect(['base', 'user', 'open'].filter((file) => bench.read(file) !== undefined)).toEqual(['open']);
});

test.each([{ tokens: 500 }, { usd: 0.002 }])(
  'stops usage that rises without end at %j',
  async (allowance) => {
    const { bench, model } = await openCli('claude');
    model.play([{ run: 'echo more >> work.txt' }]);
    const { ending, usage, session } = await bench.call({ allowance });
    expect(ending).toEqual({ kind: 'capped' });
    expect(usage.outputTokens).toBeGreaterThanOrEqual(2 * TOKENS.output);
    expect(bench.read('work.txt')).toContain('more');
    expect(session).toBeDefined();
  },
);

test('fails at its turn limit, and overflows on a prompt that is too long', async () => {
  const { bench, model } = await openCli('claude');
  model.play([{ run: 'true' }]);
  expect((await bench.call({ agent: { ...bench.agent, maxTurns: 2, effort: 'low' } })).ending.kind).toBe(
    'failed',
  );
  model.play([{ status: 400, message: 'prompt is too long: 1250000 tokens > 1000000 maximum' }]);
  expect((await bench.call()).ending).toEqual({ kind: 'overflow' });
});

test('reports an option that it does not know as a fault of the launch', async () => {
  const { bench } = await openCli('claude');
  const { ending, usage } = await bench.call({ agent: { ...bench.agent, args: ['--no-such-option'] } });
  expect(ending).toMatchObject({
    fault: { kind: 'launch', message: expect.stringContaining('--no-such-option') },
  });
  expect(usage.calls).toBe(0);
});

test.each([
  [413, 'Too many bytes', { kind: 'failed' }],
  [404, 'model: claude-none', { fault: { kind: 'model', ofModel: true } }],
  [400, 'You have reached your specified API usage limits.', { fault: { kind: 'billing' } }],
  [400, 'The gateway says no.', { fault: { kind: 'refused' } }],
])('classifies %i "%s"', async (status, message, ending) => {
  const { bench, model } = await openCli('claude');
  model.play([{ status, message }]);
  expect((await bench.call()).ending).toMatchObject(ending);
});

test('is left to recover from a 401', async () => {
  const { bench, model } = await openCli('claude');
  model.play([{ status: 401 }, { reply: OK }]);
  expect((await bench.call()).ending.kind).toBe('replied');
});

describe('on a subscription', () => {
  const reset = Math.floor(Date.now() / 1000) + 3600;
  const atLimit = {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': String(reset),
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  };

  async function subscribe() {
    const cli = await openCli('claude');
    delete process.env.ANTHROPIC_API_KEY;
    process.env.CLAUDE_CODE_OAUTH_TOKEN = 'dummy-token-for-tests';
    return cli;
  }

  test('says who pays, and when its limit resets', async () => {
    const { bench, model } = await subscribe();
    model.play([{ status: 429, headers: atLimit }]);
    expect((await bench.call()).ending).toMatchObject({ fault: { kind: 'quota', retryAt: reset * 1000 } });
    delete process.env.ANTHROPIC_BASE_URL;
    expect((await inspectAgent(bench.agent)).login).toBe('subscription');
  });

  test.each([
    ['seven_day', { kind: 'quota', ofModel: false }],
    ['seven_day_opus', { kind: 'quota', ofModel: true }],
    ['overage', { kind: 'billing' }],
  ])('tells what the limit %s covers', async (claim, fault) => {
    const { bench, model } = await subscribe();
    const headers = { ...atLimit, 'anthropic-ratelimit-unified-representative-claim': claim };
    model.play([{ status: 429, headers }]);
    expect((await bench.call()).ending).toMatchObject({ fault });
  });

  test('goes on into paid overage only when that is allowed', async () => {
    const { bench, model } = await subscribe();
    const headers = { ...atLimit, 'anthropic-ratelimit-unified-overage-status': 'allowed' };
    model.play(({ toolCalls }) => (toolCalls ? { reply: OK, headers } : { run: 'true', headers }));
    expect((await bench.call()).ending).toMatchObject({ fault: { kind: 'overage' } });
    expect((await bench.call({ overageAllowed: true })).ending.kind).toBe('replied');
  });
});
