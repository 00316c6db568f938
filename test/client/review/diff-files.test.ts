import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { DIFF_FILE_FLAGS, parseDiffFiles } from '../../../src/client/review/diff-files.ts';

/** What real git says of the change from one script's files to the next one's. */
function filesBetween(before: string, after: string) {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'tidemill-diff-'));
  const script = `set -e; git init -q; ${before}; git add -A; tree=$(git write-tree); ${after}; git add -A
    git diff ${DIFF_FILE_FLAGS.join(' ')} $tree $(git write-tree)`;
  try {
    const env = { PATH: process.env.PATH, HOME: cwd };
    return parseDiffFiles(
      execFileSync('bash', ['-c', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' }),
    );
  } finally {
    fs.rmSync(cwd, { recursive: true });
  }
}

test('each kind of change keeps its own name, counts and lines', () => {
  const files = filesBetween(
    'echo old > gone; seq 9 > from; echo a > link; echo run > script; seq 3 > z',
    `rm gone link; mv from 'to "b" c'; ln -s z link; chmod +x script; printf 'a\\0b' > image; : > empty
     printf '1\\n++ two\\ndiff --git a/x b/x\\n3\\n' > z`,
  );
  expect(files).toMatchObject([
    { path: 'empty', status: 'added', hunks: '' },
    { path: 'gone', status: 'deleted', added: 0, removed: 1 },
    { path: 'image', note: 'Binary file.', hunks: '' },
    { path: 'link', note: 'Mode 100644 → 120000.', added: 1, removed: 1 },
    { path: 'script', note: 'Mode 100644 → 100755.' },
    { path: 'to "b" c', oldPath: 'from', status: 'renamed' },
    {
      path: 'z',
      status: 'modified',
      added: 2,
      removed: 1,
      hunks: expect.stringContaining('+diff --git a/x'),
    },
  ]);
});

test('characters that hide or reorder code are spelled out, but not the end of a Windows line', () => {
  const [file] = filesBetween(':', String.raw`printf 'a\342\200\256b\033[8m\rc\r\n' > $'new\e'`);
  expect(file.path).toBe(String.raw`new\u001b`);
  expect(file.hunks).toContain(String.raw`+a\u202eb\u001b[8m\u000dc` + '\r\n');
});

test('so are those that end a comment unseen, or make two names look alike', () => {
  const [file] = filesBetween(
    ':',
    String.raw`printf '// a\342\200\250is\342\200\215Admin\363\240\201\201\n' > new`,
  );
  expect(file.hunks).toContain(String.raw`+// a\u2028is\u200dAdmin\udb40\udc41`);
});

test('no change has no files', () => {
  expect(filesBetween('echo a > a', ':')).toEqual([]);
});
