import { openCli } from '../test-agent.ts';

test('Codex is not left to sleep through a long rate limit', async () => {
  const { bench, model } = await openCli('codex');
  model.play([{ status: 429, headers: { 'retry-after': '3600' } }]);
  expect((await bench.call()).ending).toMatchObject({ fault: { kind: 'rate-limit' } });
});
