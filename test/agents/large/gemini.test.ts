import { describeContract } from '../contract.ts';
import { JUDGE, OK, openCli } from '../test-agent.ts';

describeContract('gemini', 'GEMINI.md');

test("a judge's shell in Gemini is bound by the user's policies", async () => {
  const { bench, model } = await openCli('gemini');
  const rule =
    '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "deny"\npriority = 100\n';
  bench.write(`${process.env.HOME}/.gemini/policies/own.toml`, rule);
  model.play([{ run: 'touch touched' }, { run: 'echo yes > echoed' }, { reply: OK }]);
  await bench.call(JUDGE);
  expect([bench.read('touched'), bench.read('echoed')]).toEqual([undefined, 'yes\n']);
});
