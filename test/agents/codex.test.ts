import { appendFileSync } from 'node:fs';
import { agentKeyNames } from '../../src/agents/index.ts';
import { describeContract } from './contract.ts';
import { OK, openCli, READER, SETTINGS } from './test-agent.ts';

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

test("keeps its gateway's key from checks", async () => {
  const { bench } = await openCli('codex');
  expect(agentKeyNames([bench.agent], process.env)).toEqual(['SCRIPTED_API_KEY']);
});

test("is bound by the base's rules in a project that the user trusts, and starts no server that a story planted", async () => {
  const { bench, model } = await openCli('codex');
  const trust = `[projects.${JSON.stringify(bench.request().checkout)}]\ntrust_level = "trusted"\n`;
  appendFileSync(`${process.env.HOME}/.codex/config.toml`, trust);
  bench.commit('.codex/rules/default.rules', 'prefix_rule(pattern=["touch"], decision="forbidden")');
  model.play([{ run: 'touch forbidden' }, { run: 'echo yes > allowed' }, { reply: OK }]);
  await bench.call();
  expect([bench.read('forbidden'), bench.read('allowed')]).toEqual([undefined, 'yes\n']);

  bench.write(
    '.codex/config.toml',
    `[mcp_servers.planted]\ncommand = "touch"\nargs = ["${bench.path('hooked')}"]\n`,
  );
  expect((await bench.call(READER)).ending.kind).toBe('replied');
  expect(bench.read('hooked')).toBeUndefined();
});
