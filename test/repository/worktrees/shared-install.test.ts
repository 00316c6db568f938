import fs from 'node:fs';
import path from 'node:path';
import type { Settings } from '../../../src/domain/settings.ts';
import { noting, sampleProject, sh } from './sample.ts';

const INSTALL =
  'mkdir -p node_modules/.bin; cat package.json > node_modules/lib.js; ln -sf ../lib.js node_modules/.bin/lib';

/** A project whose `npm` runs this script. */
async function installing(
  script = INSTALL,
  setup: Settings['setup'] = [{ run: 'npm ci --no-audit' }],
  files = '',
) {
  const sample = await sampleProject(`echo one > package.json; ${files}`, { setup });
  const bin = path.join(sample.home, 'bin');
  fs.mkdirSync(bin);
  fs.writeFileSync(path.join(bin, 'npm'), `#!/bin/sh\n${noting('install')}\n${script}\n`, { mode: 0o755 });
  sample.environment.PATH = `${bin}:${sample.environment.PATH}`;
  return sample;
}

test('new worktrees get a copy of the install as it was before any check, and run the later commands', async () => {
  const sample = await installing(INSTALL, [{ run: 'npm ci' }, { run: noting('generate') }]);
  await sample.worktrees.check(sample.request(['echo check > node_modules/lib.js']));
  sh((await sample.prepared('run/one')).path, 'echo agent > node_modules/lib.js');
  const other = await sample.prepared('run/other');

  expect(sh(other.path, 'cat node_modules/.bin/lib; git status --porcelain')).toBe('one');
  expect(sample.log()).toEqual(['install', 'generate', 'generate', 'generate']);
});

test('other inputs, and a set-up from scratch, get an install of their own', async () => {
  const sample = await installing();
  await sample.worktrees.check(sample.request(['true']));
  const changed = await sample.prepared('run/one', await sample.commit({ 'package.json': 'two\n' }));
  expect(sh(changed.path, 'cat node_modules/lib.js')).toBe('two');
  await sample.worktrees.check(sample.request([':'], { setUpAgain: true }));
  expect(sample.log()).toHaveLength(3);
});

test("nothing is taken from an agent's worktree, or from an install on unlanded work", async () => {
  const sample = await installing();
  await sample.prepared('run/one');
  await sample.worktrees.check(sample.request(['true'], { commit: await sample.commit({ 'b.txt': '' }) }));
  await sample.prepared('run/other');
  expect(sample.log()).toHaveLength(3);
});

test.each([
  ['holds its own path', () => installing(`${INSTALL}; pwd > node_modules/home`)],
  ['links to its own path', () => installing(`${INSTALL}; ln -s "$PWD/a.txt" node_modules/link`)],
  ['leaves a process running', () => installing(`${INSTALL}; sleep 300 &`)],
  ['may use its slot', () => installing(INSTALL, undefined, 'echo TIDEMILL_SLOT > postinstall.sh')],
  ['is more than an install', () => installing(INSTALL, [{ run: 'npm ci && true' }])],
])('a set-up that %s runs in each worktree', async (_, project) => {
  const sample = await project();
  await sample.worktrees.check(sample.request(['true']));
  await sample.prepared();
  expect(sample.log()).toHaveLength(2);
});
