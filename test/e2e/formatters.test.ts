import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { packageFile } from '../../src/system/package-files.ts';
import { useProjects } from '../support/home.ts';
import { signal, workerOf } from '../support/processes.ts';
import { type Project, story } from '../support/project.ts';

const newProject = useProjects();
const PRETTIER = packageFile('node_modules', '.bin', 'prettier');
const UNTIDY = 'export const old   = 1\n';
const NAME = "src/[id] it's new.js";
const WRITES = `mkdir -p src; echo 'export const fresh   = 2' > "${NAME}"; ln -s old.js src/link.js; rm src/gone.js`;
const FILES = { 'src/old.js': UNTIDY, 'src/gone.js': '', '.github/workflows/old.yml': 'on:   push\n' };

const changedFiles = (project: Project) =>
  project.git('diff', '--name-only', 'main', 'tidemill/main').trim().split('\n');

test.each([
  ['Prettier itself', {}],
  ['a script that formats everything', { format: 'prettier --write .' }],
])("with %s, init's hook formats the story's files and no others", async (_, scripts) => {
  const project = newProject({
    backlog: story('S1', { Paths: 'src' }),
    files: {
      ...FILES,
      '.gitignore': 'node_modules\n',
      '.prettierrc': '{}\n',
      'package.json': JSON.stringify({ scripts, devDependencies: { prettier: '3' } }),
    },
    moves: { 'S1 implement *': WRITES },
  });
  const file = path.join(project.root, 'tidemill.yaml');
  fs.rmSync(file);
  await project.tidemill(['init']);
  const { hooks } = parse(fs.readFileSync(file, 'utf8'));
  const setup = [`mkdir -p node_modules/.bin && ln -sf '${PRETTIER}' node_modules/.bin/`];
  project.configure({
    hooks,
    setup,
    checks: [`'${PRETTIER}' --check 'src/*new.js' --no-error-on-unmatched-pattern`],
  });
  project.commit('Set up Tidemill');

  const { stories, notices } = await project.run();
  expect([stories[0].attempts, notices]).toEqual([1, []]);
  expect(project.calls()).toEqual(['S1 plan', 'S1 implement', 'S1 qa', '1 review']);
  expect(project.landedFile(NAME)).toBe('export const fresh = 2;\n');
  expect(changedFiles(project)).toEqual(['BACKLOG.md', NAME, 'src/gone.js', 'src/link.js']);
});

test.each([
  ['fails', { run: 'for file in {files} README.md; do echo half > "$file"; done; exit 3' }],
  ['is missing', { run: 'no-such-formatter {files}' }],
  ['never ends', { run: 'echo half > src/S1.txt; sleep 600', timeout: '1s' }],
])('a formatter that %s costs nothing but a warning', async (_, hook) => {
  const hooks = { 'after-agent': [{ ...hook, files: '**' }] };
  const project = newProject({ backlog: story('S1'), settings: { steps: [], hooks } });
  const { stories, notices } = await project.run();
  expect(stories[0]).toMatchObject({ state: 'landed', attempts: 1 });
  expect(notices).toMatchObject([{ kind: 'warning', text: expect.stringContaining('after-agent hook') }]);
  expect(project.landedFile('src/S1.txt')).toBe('S1\n');
  expect(changedFiles(project)).toEqual(['BACKLOG.md', 'src/S1.txt']);
});

test("after a crash, a formatter's changes to other files are still not the story's", async () => {
  const run =
    'echo tidy | tee README.md {files}; echo $$ > $NOTES/formatting; until test -e $NOTES/go; do sleep 0.1; done';
  const project = newProject({
    backlog: story('S1'),
    settings: { steps: [], hooks: { 'after-agent': [{ run, files: 'src' }] } },
  });
  await project.detach();
  await project.flag('formatting');
  signal(await workerOf(project), 'SIGKILL');
  project.raise('go');
  await project.run();
  expect(project.landedFile('src/S1.txt')).toBe('tidy\n');
  expect(changedFiles(project)).toEqual(['BACKLOG.md', 'src/S1.txt']);
});

test('a formatter never hides conflict markers from their gate', async () => {
  const project = newProject({
    backlog: story('S1'),
    settings: {
      steps: [],
      attempts: 1,
      hooks: { 'after-agent': [{ run: `'${PRETTIER}' --write {files}`, files: '**' }] },
    },
    moves: { 'S1 implement *': String.raw`printf 'a\n=======\nb\n>>>>>>> theirs\n' > notes.md` },
  });
  expect((await project.run(1)).stories[0].reason).toContain('Conflict markers');
});
