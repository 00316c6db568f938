// Reads and writes single objects, with no process for each.
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { constants, deflateSync } from 'node:zlib';
import { askBatchGit, git, GitError, type GitOptions, inGitDir, lines } from './git.ts';

export interface GitObject {
  id: string;
  content: Buffer;
}

export interface CommitObject {
  id: string;
  tree: string;
  parents: string[];
  /** The committer's, in seconds. */
  time: string;
  message: string;
}

/** Stores an object, and gives its id. */
export type ObjectWriter = (type: 'blob' | 'tree' | 'commit', content: Buffer) => Promise<string>;

const CAT_FILE = ['cat-file', '--batch-command'];
const HEADER = /^([0-9a-f]{40,64}) \w+ (\d+)$/;

/** For each revision, the object that it names now, if there is one. */
export function findObjects(
  where: GitOptions,
  revisions: string[],
): Promise<({ id: string; size: number } | undefined)[]> {
  return catFile(where, 'info', revisions, (output) => {
    const rows = output.toString().split('\n', revisions.length);
    return rows.map((row) => {
      const [, id, size] = HEADER.exec(row) ?? [];
      return id === undefined ? undefined : { id, size: Number(size) };
    });
  });
}

/** One that is missing counts as damage to the repository. */
export function readObject(where: GitOptions, revision: string): Promise<GitObject> {
  return catFile(where, 'contents', [revision], (output) => {
    const start = output.indexOf('\n') + 1;
    const [, id] = HEADER.exec(output.toString('latin1', 0, start - 1)) ?? [];
    if (id === undefined) throw new GitError(`git cat-file failed: bad object ${revision}`);
    return { id, content: output.subarray(start, -1) };
  });
}

export async function readCommit(where: GitOptions, revision: string): Promise<CommitObject> {
  const { id, content } = await readObject(where, `${revision}^{commit}`);
  const [header = '', ...paragraphs] = content.toString().split('\n\n');
  const [tree = '', ...parents] = header.match(/(?<=^(?:tree|parent) )\w+$/gm) ?? [];
  const [, time = '0'] = /^committer .*> (\d+)/m.exec(header) ?? [];
  return { id, tree, parents, time, message: paragraphs.join('\n\n') };
}

/** For the user's repository, whose settings decide about permissions and flushing. */
export function writerThroughGit(where: GitOptions): ObjectWriter {
  return (type, input) => git(['hash-object', '-w', '-t', type, '--stdin'], { ...where, input });
}

/** For a repository of Tidemill's own: writes loose objects, as git does by default. */
export function looseObjectWriter(gitDir: string): ObjectWriter {
  let algorithm: string | undefined;
  return async (type, content) => {
    algorithm ??= await git(['rev-parse', '--show-object-format'], inGitDir(gitDir));
    const stored = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
    const id = createHash(algorithm).update(stored).digest('hex');
    const folder = path.join(gitDir, 'objects', id.slice(0, 2));
    const file = path.join(folder, id.slice(2));
    if (existsSync(file)) return id;
    mkdirSync(folder, { recursive: true });
    const draft = path.join(folder, `tmp_obj_${randomUUID()}`);
    writeFileSync(draft, deflateSync(stored, { level: constants.Z_BEST_SPEED }), { mode: 0o444 });
    renameSync(draft, file);
    return id;
  };
}

function catFile<Answer>(
  where: GitOptions,
  command: 'info' | 'contents',
  revisions: string[],
  read: (output: Buffer) => Answer,
): Promise<Answer> {
  if (revisions.some((revision) => /[\n\0]/.test(revision)))
    throw new GitError('A revision must be one line');
  const last = `end-${randomUUID()}`;
  const input = lines([...revisions.map((revision) => `${command} ${revision}`), `info ${last}`]);
  return askBatchGit(CAT_FILE, where, { input, end: `${last} missing\n` }, read);
}
