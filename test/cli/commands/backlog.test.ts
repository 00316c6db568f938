import { jest } from '@jest/globals';
import { backlogCommand } from '../../../src/cli/commands/backlog.ts';
import { project } from '../../backlog/project.ts';

const PLAN = `## A1 — Moor
## A2 — Sail
- Dependencies: A1
- Reproduce: \`npm test\`
## A3 — Fly
- Status: dreamt
`;

async function show(files, { folder = '', ...options } = {}) {
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'])
    jest.spyOn(process[stream], 'write').mockImplementation((text, written) => {
      output[stream] += text;
      written?.();
      return true;
    });
  try {
    await backlogCommand({ dir: `${project(files).root}/${folder}`, ...options });
    return output;
  } finally {
    jest.restoreAllMocks();
  }
}

test('shows waves, exclusions, commands, the longest chain and what can start', async () => {
  const { stdout, stderr } = await show({ 'BACKLOG.md': PLAN });
  expect(stdout).toBe(`BACKLOG.md (tidemill): 3 stories, 2 open, 0 done, 1 excluded

Wave 1
  A1  Moor
  A2  Sail  (after A1)

Excluded
  A3  Fly  (its status "dreamt" is unknown)

Commands that this backlog has Tidemill run
  A2  npm test

Longest chain: 2 stories (A1 → A2)
Can start now: A1
`);
  expect(stderr).toMatch(/^Warning: BACKLOG.md:6: /);
});

test('honours the settings from any folder of the repository', async () => {
  const files = {
    'plan.md': PLAN,
    '.git/HEAD': '',
    'app/TODO.md': '- [ ] No',
    'tidemill.yaml': 'backlog: plan.md\nwaveSize: 1\n',
  };
  expect(JSON.parse((await show(files, { folder: 'app', json: true })).stdout)).toMatchObject({
    version: 1,
    format: 'tidemill',
    stories: [
      { id: 'A1', title: 'Moor', state: 'open', dependsOn: [], wave: '1', lines: [1, 1] },
      { id: 'A2', dependsOn: ['A1'], wave: '2', commands: ['npm test'] },
      { id: 'A3', state: 'excluded', reason: expect.stringContaining('dreamt'), wave: null },
    ],
    warnings: [{ line: 6 }],
  });
});

test('works with settings that cannot be read', async () => {
  expect((await show({ 'BACKLOG.md': PLAN, 'tidemill.yaml': 'backlog: [' })).stdout).toContain('Wave 1');
});

test('text from a backlog stays text', async () => {
  const files = {
    'BACKLOG.md': '## A1 — "]<b>\u001b[2J\n- Reproduce: `ls\u001b[8m\u009b`\n## A2 — b\n- Dependencies: A1\n',
  };
  expect((await show(files)).stdout).toContain('ls\\u001b[8m\\u009b');
  expect((await show(files, { json: true })).stdout).not.toContain('\u009b');
  expect((await show(files, { graph: true })).stdout).toBe(`flowchart TD
  subgraph w1["Wave 1"]
    s1["A1: #34;#93;#60;b#62;"]
    s2["A2: b"]
  end
  s1 --> s2
`);
});

test('a faulty `format` in the settings is refused, unless the command line overrides it', async () => {
  const files = { 'BACKLOG.md': PLAN, 'tidemill.yaml': 'format: nonsense\n' };
  await expect(show(files)).rejects.toThrow(/tidemill.yaml:1: .*format/);
  expect((await show(files, { format: 'tidemill' })).stdout).toContain('Wave 1');
});
