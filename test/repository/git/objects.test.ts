// What Tidemill reads, writes and compares by itself must be what git would.
import fc from 'fast-check';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { openCommits } from '../../../src/repository/git/commits.ts';
import { GitError, inGitDir } from '../../../src/repository/git/git.ts';
import { findObjects, readObject } from '../../../src/repository/git/objects.ts';
import { sh } from '../worktrees/sample.ts';

let folder: string;
beforeEach(() => {
  folder = fs.mkdtempSync(path.join(tmpdir(), 'tidemill-objects-'));
});
afterEach(() => fs.rmSync(folder, { recursive: true }));

function bareRepository(name = 'clone.git', format = 'sha1') {
  sh(folder, `git init -q --bare --object-format=${format} ${name}`);
  const gitDir = path.join(folder, name);
  const root = sh(gitDir, `git commit-tree -m ${name} $(git mktree </dev/null)`);
  return { gitDir, root, commits: openCommits(gitDir), where: inGitDir(gitDir) };
}

// A folder sorts between `a.b` and `a0`, and a file of the same name before both.
const name = fc.constantFrom('a', 'a.b', 'a0', 'é');
const file = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
const files = fc
  .array(fc.tuple(file, fc.constantFrom('one\n', 'two\n')), { maxLength: 8 })
  .map((all) => new Map(all.map(([path, text]) => [path, Buffer.from(text)])));

test.each(['sha1', 'sha256'])('trees, listings and diffs are those of git, with %s', async (format) => {
  const { gitDir, root, commits } = bareRepository('clone.git', format);
  const git = (args: string) => sh(gitDir, `git -c core.quotePath=false ${args}`);
  await fc.assert(
    fc.asyncProperty(files, files, async (before, after) => {
      const from = await commits.commit(await commits.overlay(root, before), root, 'before\n');
      const to = await commits.commit(await commits.overlay(root, after), from, 'after\n');
      const listed = (await commits.listFiles(to)).map((each) => `100644 blob ${each.blob}\t${each.path}`);
      expect(listed.join('\n')).toBe(git(`ls-tree -r ${to}`));
      expect((await commits.changedPaths(from, to)).join('\n')).toBe(
        git(`diff-tree -r --name-only ${from} ${to}`),
      );
      expect((await commits.patch(from, to, { maxBytes: 1e6 })).trim()).toBe(
        git(`diff-tree -r -M --stat=200 --summary -p ${from} ${to}`),
      );
    }),
    { seed: 7, numRuns: 20 },
  );
  git('fsck --strict --no-dangling');
});

test('a ref is looked up anew for each question', async () => {
  const { gitDir, root, where } = bareRepository();
  const look = async () => (await findObjects(where, ['refs/tidemill/x']))[0]?.id;
  expect(await look()).toBeUndefined();
  sh(gitDir, `git update-ref refs/tidemill/x ${root}`);
  expect(await look()).toBe(root);
  const next = sh(gitDir, `git commit-tree -m next -p ${root} ${root}^{tree}`);
  sh(gitDir, `git update-ref refs/tidemill/x ${next}; git gc -q`);
  expect(await look()).toBe(next);
  sh(gitDir, 'git update-ref -d refs/tidemill/x');
  expect(await look()).toBeUndefined();
});

test('a missing object is an error, and never an empty diff', async () => {
  const { root, commits, where } = bareRepository();
  const missing = '1'.repeat(40);
  await expect(commits.patch(root, missing, { maxBytes: 100 })).rejects.toThrow(GitError);
  await expect(commits.commit(missing, root, 'text\n')).rejects.toThrow(GitError);
  expect((await readObject(where, root)).id).toBe(root);
});

test('a git that cannot start says why, and the next question gets another', async () => {
  const where = inGitDir(folder);
  await expect(findObjects(where, ['HEAD'])).rejects.toThrow('not a git repository');
  sh(folder, 'git init -q --bare');
  expect(await findObjects(where, ['HEAD'])).toEqual([undefined]);
});
