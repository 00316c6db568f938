import fs from 'node:fs';
import path from 'node:path';
import { openWorktrees } from '../../../src/repository/worktrees/index.ts';
import { need } from '../../support/needs.ts';
import { sampleProject, sh } from './sample.ts';

const CONFINED = {
  checks: [],
  waveChecks: [],
  hooks: {},
  sandbox: { read: [], write: [], network: [], env: [] },
};
const read = (...parts: string[]) => fs.readFileSync(path.join(...parts), 'utf8');
beforeAll(() => void need('bwrap'));

async function resultOf(sample, run: string, more = {}) {
  const check = { run, timeout: 60_000, retries: 0, exclusive: false, artefacts: [], ...more };
  const request = {
    commit: sample.base,
    base: sample.base,
    holder: 'run/1',
    lane: 'story',
    scope: sample.scope(),
  };
  const [result] = await sample.worktrees.check({ ...request, checks: [check] });
  return result;
}

test.each([
  ['git-crypt', "git-crypt init; echo '*.bin filter=git-crypt diff=git-crypt' > .gitattributes"],
  ['git-lfs', "git lfs install --local; git lfs track '*.bin'"],
])('git works in the sandbox on files that pass through %s', async (filter, setUp) => {
  need(filter);
  const sample = await sampleProject(`${setUp}; echo plain words > a.bin`, CONFINED);
  const run =
    'touch a.bin; git status --short; echo more > b.bin; git add -A; git commit -qm b; git show --stat --format=; cat a.bin';
  expect(await resultOf(sample, `set -e; ${run}`)).toMatchObject({
    verdict: 'green',
    output: expect.stringMatching(/^ b\.bin .*\n 1 file changed.*\nplain words$/),
  });
});

test("a submodule's history can be read there", async () => {
  const inner = 'git init -qb main ../inner; git -C ../inner commit -q --allow-empty -m Inner';
  const sample = await sampleProject(
    `${inner}; git -c protocol.file.allow=always submodule -q add ../inner lib`,
    CONFINED,
  );
  expect(await resultOf(sample, 'git -C lib log --format=%s')).toMatchObject({
    verdict: 'green',
    output: 'Inner',
  });
});

test("a filter that is a script of the repository is run from the user's checkout, and not as a job has left it", async () => {
  const filter = `echo 'tr a-z A-Z' > shout.sh; git config filter.shout.clean 'sh shout.sh'; echo '*.loud filter=shout' > .gitattributes`;
  const sample = await sampleProject(filter, CONFINED);
  const worktree = await sample.prepared();
  sh(worktree.path, `echo 'touch "${sample.root}/ran"; cat' > shout.sh; echo quiet > new.loud`);
  const { tree } = await worktree.takeWork();
  expect(String(await sample.repository.commits.readFile(tree, 'new.loud'))).toBe('QUIET\n');
  expect(fs.existsSync(path.join(sample.root, 'ran'))).toBe(false);
});

test('a link does not make an artefact of a file that the check cannot read', async () => {
  const sample = await sampleProject('mkdir ../private; echo secret > ../private/key', CONFINED);
  const run = `ln -s '${path.dirname(sample.root)}/private' reports; echo own > own.txt`;
  const { artefacts } = await resultOf(sample, run, { artefacts: ['reports/*', 'reports/key', 'own.txt'] });
  expect(artefacts.map((file) => read(file))).toEqual(['own\n']);
});

test("/tmp is emptied before a worktree's next use", async () => {
  const sample = await sampleProject('', CONFINED);
  await resultOf(sample, 'touch /tmp/left');
  expect(await resultOf(sample, 'test ! -e /tmp/left')).toMatchObject({ verdict: 'green' });
});

test('what set-up has put in /tmp stays, and is made again if a job removes it', async () => {
  const setup = [{ run: 'mkdir /tmp/made; echo data > /tmp/made/file' }];
  const sample = await sampleProject('', { ...CONFINED, setup });
  await resultOf(sample, 'touch /tmp/left /tmp/made/same');
  const kept = await resultOf(sample, 'test ! -e /tmp/left && test -e /tmp/made/same && rm -r /tmp/made');
  expect(kept).toMatchObject({ verdict: 'green' });
  expect(await resultOf(sample, 'cat /tmp/made/file')).toMatchObject({ output: 'data' });
});

test('set-up runs again when more is allowed', async () => {
  const setup = [{ run: 'cat "$NOTES/wanted" > got || true' }];
  const sample = await sampleProject('echo wanted > ../notes/wanted', { ...CONFINED, setup });
  expect(await resultOf(sample, 'grep wanted got')).toMatchObject({ verdict: 'red' });
  const sandbox = { ...CONFINED.sandbox, read: ['../notes'] };
  const worktrees = openWorktrees({ ...sample, settings: { ...sample.settings, sandbox } });
  expect(await resultOf({ ...sample, worktrees }, 'grep wanted got')).toMatchObject({ verdict: 'green' });
});
