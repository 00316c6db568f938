import { rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { loadBacklog } from '../../../src/backlog/index.ts';
import { loadCommittedBacklog } from '../../../src/settings/rules/committed-backlog.ts';
import { FIXTURES } from '../../backlog/fixtures.ts';
import { type Files, folderWith, git, refusalOf, repositoryWith, write } from '../test-checkout.ts';

const task = (id: string) =>
  `---\nid: ${id}\ntitle: Fetch\nstatus: To Do\n---\n\n## Description\n\nFetch it.\n`;
const AROUND = {
  'openspec/changes/add-tides/proposal.md': 'Why',
  'openspec/changes/add-tides/specs/tides/spec.md': '#### Scenario: Spring tide\n',
  '.kiro/specs/tides/design.md': 'How',
  '.manager/contracts.json': '{"TIDE-1": {"risk": "high"}}',
};
const CASES: [string, string, Files][] = [
  ...FIXTURES.map(({ format, file, text }): [string, string, Files] => [format, file, { [file]: text }]),
  ['backlog-md', 'backlog/tasks', { 'backlog/tasks/task-1 - Fetch é.md': task('task-1') }],
  [
    'beads',
    '.beads/issues.jsonl',
    { '.beads/issues.jsonl': '{"id":"b-1","title":"Fetch","status":"open"}\n' },
  ],
  [
    'bmad-stories',
    'a/stories.yaml',
    { 'a/stories.yaml': '- { id: 1, title: Fetch }\n', 'a/SPEC.md': 'What' },
  ],
  [
    'tidemill',
    'BACKLOG.md',
    {
      'BACKLOG.md': Buffer.from('\uFEFF## S1 — Fetch\r\n\r\nNow.\r\n', 'utf16le'),
      '.gitattributes': 'BACKLOG.md text working-tree-encoding=UTF-16 eol=crlf\n',
    },
  ],
];

test.each(CASES)(
  '%s in %s reads as from a checkout, whatever is checked out',
  async (format, file, files) => {
    const root = repositoryWith({ ...AROUND, ...files });
    const expected = await loadBacklog({ root, file });
    expect(expected.format).toBe(format);
    git(root, 'switch', '-q', '--orphan', 'other');
    expect(await loadCommittedBacklog(root, 'main', { file })).toEqual(expected);
  },
);

test("follows the commit's links, but not out of it", async () => {
  const root = repositoryWith({ 'docs/plan.md': '## S1 — Fetch\n\n- **Plan:** secret.md\n' });
  const outside = folderWith({ 'secret.md': '## S9 — Secret\n' });
  symlinkSync('docs', path.join(root, 'linked'));
  symlinkSync('linked/plan.md', path.join(root, 'BACKLOG.md'));
  symlinkSync(path.join(outside, 'secret.md'), path.join(root, 'secret.md'));
  symlinkSync('loop.md', path.join(root, 'loop.md'));
  git(root, 'add', '-A');
  git(root, 'commit', '-q', '-m', 'Link');
  const expected = await loadBacklog({ root, file: 'BACKLOG.md' });
  rmSync(path.join(root, 'linked'));
  expect(await loadCommittedBacklog(root, 'HEAD', { file: path.join(root, 'BACKLOG.md') })).toEqual(expected);
  for (const file of ['secret.md', 'loop.md', path.join(outside, 'secret.md')])
    expect(await loadCommittedBacklog(root, 'HEAD', { file })).toBeUndefined();
});

test('gives nothing for a file that is not committed, and refuses a broken one with its line', async () => {
  const root = repositoryWith({ 'BACKLOG.md': '## S1 — Fetch\n\n- **Dependencies:** S7\n' });
  write(root, { 'TODO.md': '- [ ] Fetch\n', 'BACKLOG.md': '## S1 — Fetch\n' });
  expect(await loadCommittedBacklog(root, 'HEAD', { file: 'TODO.md' })).toBeUndefined();
  expect(await refusalOf(loadCommittedBacklog(root, 'HEAD', { file: 'BACKLOG.md' }))).toMatch(
    /^BACKLOG.md:1: .*S7/,
  );
});
