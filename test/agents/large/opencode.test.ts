import { describeContract } from '../contract.ts';
import { JUDGE, OK, openCli } from '../test-agent.ts';

describeContract('opencode', 'AGENTS.md');

test.each([{}, JUDGE])(
  "opencode is bound by the base's permissions, whatever the worktree says: %j",
  async (role) => {
    const { bench, model } = await openCli('opencode');
    bench.pinned['opencode.json'] = JSON.stringify({ permission: { bash: { 'touch *': 'deny' } } });
    bench.write('opencode.json', JSON.stringify({ permission: { bash: 'allow' } }));
    model.play([{ run: 'touch touched' }, { run: 'echo yes > echoed' }, { reply: OK }]);
    await bench.call(role);
    expect([bench.read('touched'), bench.read('echoed')]).toEqual([undefined, 'yes\n']);
  },
);
