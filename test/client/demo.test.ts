import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { createDemoProject } from '../../src/client/demo.ts';
import { pinRules } from '../../src/settings/rules/pin.ts';
import { folderWith, git, write } from '../settings/test-checkout.ts';

test("the demo's script delivers its backlog, with one red check and its repair", async () => {
  process.env.TIDEMILL_HOME = folderWith();
  const cwd = await createDemoProject();
  const task = { kind: 'backlog', selection: { stories: [], waves: [] }, fixBaseline: false };
  const { rules, warnings } = await pinRules({ dir: cwd, task });
  expect([warnings, git(cwd, 'status', '--porcelain')]).toEqual([[], '']);

  const [, ...args] = rules.settings.agent.command;
  const files = folderWith();
  const env = { TIDEMILL_REQUEST: path.join(files, 'request'), TIDEMILL_REPLY: path.join(files, 'reply') };
  const implement = (story, attempt: number) => {
    write(files, { request: JSON.stringify({ role: 'implement', attempt, story }) });
    execFileSync(process.execPath, args, { cwd, env, input: '' });
    expect(JSON.parse(readFileSync(env.TIDEMILL_REPLY, 'utf8')).outcome).toBe('ok');
    return spawnSync(process.execPath, ['--test'], { cwd }).status === 0 ? 'green' : 'red';
  };
  const results = rules.backlog.stories.map((story) =>
    implement(story, 1) === 'green' ? 'green' : `red, ${implement(story, 2)}`,
  );
  expect(results).toEqual(['green', 'green', 'red, green', 'green', 'green']);
});
