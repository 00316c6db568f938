import path from 'node:path';
import { findBacklog, findBacklogs } from '../../src/backlog/find.ts';
import { loadChosenBacklog } from '../../src/backlog/index.ts';
import { FIXTURES } from './fixtures.ts';
import { load, project } from './project.ts';

const backlog = (text, options = {}) => load({ 'BACKLOG.md': text }, options);

describe('bad files', () => {
  const chain = (length) => Array.from({ length }, (_, i) => `## S${i + 1} — Step\n`).join('');

  test.each([
    ['BACKLOG.md', '', /no stories/],
    ['BACKLOG.md', '## Fix the mast\n', /ID — Title[^]*BACKLOG.md:1: This heading is not a story/],
    ['TODO.md', '```\n- [ ] Hidden\n', /no stories[^]*TODO.md:1: This fence is never closed/],
    ['TODO.md', Buffer.from('- [ ] a\n- [ ] café\n', 'latin1'), /TODO.md:2: .*not valid UTF-8/],
    ['prd.json', '{"userStories": [\n{"id": 1 "passes": false}]}', /prd.json:2: .*comma expected/],
    ['prd.json', `{"userStories": ${'['.repeat(200_000)}`, /nested more than 64/],
    ['stories.yaml', `- id: ${'['.repeat(200_000)}`, /nested more than 64/],
    ['stories.yaml', `- id: ${'a: '.repeat(5000)}\n- id: 2\n`, /stories.yaml: .*nested too deeply/],
    ['stories.yaml', `- id: &a x\n${'- *a\n'.repeat(101)}`, /stories.yaml:102: .*100 aliases/],
    ['stories.yaml', '- id: 1\n  title: a: b\n', /stories.yaml:2: This is not valid YAML/],
    ['stories.yaml', '- id: 1\n  title: a\n\tdescription: b\n', /stories.yaml:3: .*tab/i],
    ['BACKLOG.md', Buffer.alloc(11 * 2 ** 20, 'a'), /limit of 10 MB/],
    ['BACKLOG.md', chain(5001), /more than 5,000 open stories/],
    ['TODO.md', '- [x] a\n'.repeat(250_001), /more than 250,000 lines/],
    ['prd.json', `{"userStories": [${'1,'.repeat(500_000)}`, /more than 1,000,000 JSON tokens/],
    ['stories.yaml', `- id: [${'1,'.repeat(200_000)}`, /more than 500,000 YAML tokens/],
    [
      '.kiro/specs/a/tasks.md',
      `- [ ] 1. ${'a'.repeat(4e6)}\n${'- [ ] 1.1 b\n'.repeat(10)}`,
      /more than 30,000,000 characters/,
    ],
    ['notes.md', 'Moor the boat.\n', /"## S1 — Add export", or a box "- \[ \] Add export"/],
  ])('%#: %s is refused with its cause', async (file, content, message) => {
    await expect(load({ [file]: content })).rejects.toThrow(message);
  });

  test('5,000 stories in one chain are within the limit', async () => {
    expect((await backlog(chain(5000), { order: 'file' })).stories.at(-1).dependsOn).toEqual(['S4999']);
  });

  test('a missing file and an unknown format are refused', async () => {
    await expect(backlog('', { file: 'gone.md' })).rejects.toThrow(/gone.md: There is no such file/);
    await expect(backlog('', { format: 'jira' })).rejects.toThrow(/no format "jira"[^]*openspec/);
  });
});

describe('finding a backlog', () => {
  const decoys = {
    'docs/tasks.md': '# Tasks\n\n```\n- [ ] An example\n```\n',
    'node_modules/rope/TODO.md': '- [ ] Theirs\n',
    'openspec/changes/archive/old/tasks.md': '- [ ] 1.1 Old\n',
    'notes/prd.json': '{"product": "boats"}',
  };

  test.each(FIXTURES)('$format is found by name and shape', async ({ file, text }) => {
    expect(await findBacklog(project({ [file]: text, ...decoys }).root)).toBe(file);
  });

  test.each(FIXTURES)('$format is known by shape under another name', async ({ format, file, text }) => {
    expect(await load({ [`plan${path.extname(file)}`]: text })).toMatchObject({ format });
  });

  test('a folder stands for the backlog in it', async () => {
    const file = 'openspec/changes/tides/tasks.md';
    const { root } = project({ [file]: '- [ ] 1.1 Fetch\n', 'TODO.md': '- [ ] Sail\n' });
    expect(await loadChosenBacklog(root, { dir: root, file: path.dirname(file) }, {})).toMatchObject({
      path: file,
      format: 'openspec',
    });
  });

  test('several are listed, and none is a refusal', async () => {
    const { root } = project({ 'BACKLOG.md': '## A1 — Moor\n', 'app/todo.md': '- [ ] Sail\n' });
    expect(await findBacklogs(root)).toEqual(['BACKLOG.md', 'app/todo.md']);
    await expect(findBacklog(root)).rejects.toThrow('BACKLOG.md, app/todo.md');
    await expect(findBacklog(project(decoys).root)).rejects.toThrow('There is no backlog');
  });
});
