import fs from 'node:fs';
import path from 'node:path';
import { close } from '../../../src/backlog/formats/beads.ts';
import { edges, project, states, warnedLines } from '../project.ts';

const edge = (type, id) => ({ type, depends_on_id: id });
const issues = [
  {
    id: 'b-1',
    title: 'Feed',
    issue_type: 'epic',
    dependencies: [edge('blocks', 'b-2'), edge('blocks', 'b-1.1')],
  },
  {
    id: 'b-1.1',
    title: 'Fetch',
    owner: 'skipper@example.com',
    dependencies: [edge('parent-child', 'b-1')],
  },
  { id: 'b-2', title: 'Gauge', priority: 0, dependencies: [edge('related', 'b-3'), edge('blocks', 'b-5')] },
  { id: 'b-3', title: 'Chart', dependencies: [edge('blocks', 'b-1')] },
  { id: 'b-4', title: 'Ping', issue_type: 'message' },
  { id: 'b-5', status: 'tombstone' },
  { _type: 'memory', id: 'b-6' },
];
const file = '.beads/issues.jsonl';

test('reads work and its typed edges, and writes nothing', async () => {
  const files = project({ [file]: issues.map((issue) => JSON.stringify(issue)).join('\n') });
  const read = await files.load();
  expect(states(read)).toEqual({
    'b-1': 'excluded',
    'b-1.1': 'open',
    'b-2': 'open',
    'b-3': 'open',
    'b-4': 'excluded',
  });
  expect(edges(read)).toMatchObject({ 'b-1.1': ['b-2'], 'b-2': [], 'b-3': ['b-1.1'] });
  expect(warnedLines(read)).toEqual([6, 7]);
  expect(JSON.stringify(read)).not.toContain('skipper');
  expect(await files.mark('b-2')).toEqual([]);
});

test('closes through bd, or says how to', async () => {
  const files = project({ [file]: '' });
  const environment = { PATH: files.root };
  expect(await close(path.join(files.root, file), ['b-2'], environment)).toEqual([
    expect.stringMatching(/not installed.*bd close b-2/),
  ]);
  const bd = `#!/bin/sh
    echo "$@" >> called
    case $2 in
      b-3) echo 'cannot close b-3: blocked' >&2; exit 1 ;;
      b-4) echo 'Error closing b-4' >&2 ;;
      *) echo 'Warning: an old database' >&2 ;;
    esac`;
  fs.writeFileSync(path.join(files.root, 'bd'), bd, { mode: 0o755 });
  expect(await close(path.join(files.root, file), ['b-2', 'b-3', 'b-4', 'b-1'], environment)).toEqual([
    'Closed in Beads: b-2, b-1.',
    expect.stringMatching(/^Still open.*blocked.*bd close b-3$/),
    expect.stringMatching(/^Still open.*bd close b-4$/),
  ]);
  expect(files.text('called')).toMatch(/^close b-2 --reason.*\nclose b-3 /);
});

test('passes over a comment, and names a line that a merge left', async () => {
  const text = `// exported\n${JSON.stringify(issues[4])}\n`;
  expect(states(await project({ [file]: text }).load())).toEqual({ 'b-4': 'excluded' });
  await expect(project({ [file]: `${text}=======\n` }).load()).rejects.toThrow(/:3: .* at =======/);
});
