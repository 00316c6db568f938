import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Refusal } from '../../src/domain/refusal.ts';

export type Files = Record<string, string | Buffer>;

const sandbox = realpathSync(mkdtempSync(path.join(tmpdir(), 'tidemill-settings-')));
afterAll(() => rmSync(sandbox, { recursive: true, force: true }));

/** A file that starts with `#!` is made executable. */
export function write(root: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(path.join(root, name), content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
  }
}

export function folderWith(files: Files = {}) {
  const root = mkdtempSync(path.join(sandbox, 'my folder '));
  write(root, files);
  return root;
}

export function git(cwd: string, ...args: string[]) {
  const config = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgSign=false'];
  const options = config.flatMap((setting) => ['-c', setting]);
  return execFileSync('git', [...options, ...args], { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function repositoryWith(files: Files) {
  const root = folderWith(files);
  git(root, 'init', '-q', '-b', 'main');
  git(root, 'add', '-A');
  git(root, 'commit', '-q', '--allow-empty', '-m', 'Start');
  return root;
}

/** The lines of the refusal that `work` must end in. */
export async function refusalOf(work: Promise<unknown>) {
  const error = await work.then(
    () => new Error('It was not refused'),
    (thrown: unknown) => thrown,
  );
  if (!(error instanceof Refusal)) throw error;
  return error.message;
}
