import { appendFileSync } from 'node:fs';
import { agentKeyNames } from '../../src/agents/index.ts';
import { describeContract } from './contract.ts';
import { JUDGE, OK, openCli, SETTINGS } from './test-agent.ts';

describeContract('codex', 'AGENTS.md');

test('is given its model and effort, and a cost from prices', async () => {
  const { bench, model } = await openCli('codex');
  const { usage } = await bench.call({
    agent: { ...bench.agent, model: 'gpt-5.5', effort: 'low' },
    settings: {
      ...SETTINGS,
      prices: { codex: { input: 1000, output: 5000, cacheRead: 100, cacheWrite: 0 } },
    },
  });
  expect(JSON.parse(model.requests[0].text)).toMatchObject({
    model: 'gpt-5.5',
    reasoning: { effort: 'low' },
  });
  expect(usage).toMatchObject({ costUsd: 0.3, unpricedCalls: 0 });
});

test.each([
  [413, 'Too many bytes', { kind: 'failed' }],
  [400, "The 'gpt-x' model is not supported with this account.", { fault: { kind: 'model' } }],
  [400, 'The gateway says no.', { fault: { kind: 'refused' } }],
])('classifies %i "%s"', async (status, message, ending) => {
  const { bench, model } = await openCli('codex');
  model.play([{ status, message }]);
  expect((await bench.call()).ending).toMatchObject(ending);
});

test.each([401, 403])('is left to recover from a %i', async (status) => {
  const { bench, model } = await openCli('codex');
  model.play([{ status, message: 'Not this way' }, { reply: OK }]);
  expect((await bench.call()).ending.kind).toBe('replied');
});

test("keeps its gateway's key from checks", async () => {
  const { bench } = await openCli('codex');
  expect(agentKeyNames([bench.agent], process.env)).toEqual(['SCRIPTED_API_KEY']);
});

test("is bound by the base's rules in a project that the user trusts, and starts no server that a story planted", async () => {
  const { bench, model } = await openCli('codex');
  const trust = `[projects.${JSON.stringify(bench.request().checkout)}]\ntrust_level = "trusted"\n`;
  appendFileSync(`${process.env.HOME}/.codex/config.toml`, trust);
  bench.commit('.codex/rules/default.rules', 'prefix_rule(pattern=["touch"], decision="forbidden")');
  for (const role of [{}, JUDGE]) {
    model.play([{ run: 'touch forbidden' }, { run: 'echo yes >> allowed' }, { reply: OK }]);
    await bench.call(role);
  }
  expect([bench.read('forbidden'), bench.read('allowed')]).toEqual([undefined, 'yes\nyes\n']);

  bench.write(
    '.codex/config.toml',
    `[mcp_servers.planted]\ncommand = "touch"\nargs = ["${bench.path('hooked')}"]\n`,
  );
  expect((await bench.call(JUDGE)).ending.kind).toBe('replied');
  expect(bench.read('hooked')).toBeUndefined();
});
