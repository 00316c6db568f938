import path from 'node:path';
import { Refusal } from '../domain/refusal.ts';
import { detectFormat, FORMATS } from './formats/index.ts';
import { Notes } from './reader-types.ts';
import { listFiles, openSource } from './open-files.ts';

const SEARCH_DEPTH = 5;
/** Folders of finished, generated, borrowed or made-up work. Of hidden ones, only planning tools' count. */
const SKIPPED =
  /^(\.(?!(kiro|backlog|taskmaster|beads|ralph|bmad|aesop|amazonq|spec-workflow)$).*|_bmad|node_modules|vendor|third_party|venv|target|dist|build|archived?|templates?|fixtures|testdata|examples?|samples?)$/i;

/** The one backlog nearest to `dir` below `root`, relative to `root`. Several are listed, never chosen among. */
export async function findBacklog(root: string, dir = root): Promise<string> {
  const near = await findBacklogsNear(root, dir);
  const named = near.length > 0 ? near : await filesWithBacklogNames(root, '.');
  // With nothing to choose from, loading the file says best what is wrong with it.
  const [first, ...others] = named.length === 1 ? named : await withStories(root, named);
  if (!first)
    throw new Refusal({
      cause: `There is no backlog in ${root}.`,
      remedy: 'Write BACKLOG.md with a "## ID — Title" heading for each story, or name a file.',
    });
  if (others.length > 0)
    throw new Refusal({
      cause: `There are several backlogs: ${[first, ...others].join(', ')}.`,
      remedy: 'Name one on the command line, or as `backlog` in tidemill.yaml.',
    });
  return first;
}

/** Every file in this folder of `root` that has both a backlog's name and its shape, nearest first. */
export async function findBacklogs(root: string, folder = '.'): Promise<string[]> {
  return withStories(root, await filesWithBacklogNames(root, folder));
}

/** Those of the first folder that has any, from `dir` up to but without `root`: in a monorepo, its package's. */
export async function findBacklogsNear(root: string, dir: string): Promise<string[]> {
  const folder = path.relative(root, dir);
  if (folder === '' || folder.split(path.sep)[0] === '..') return [];
  const found = await findBacklogs(root, folder);
  return found.length > 0 ? found : findBacklogsNear(root, path.dirname(dir));
}

async function filesWithBacklogNames(root: string, folder: string): Promise<string[]> {
  const named = (await listFiles(root, folder, SEARCH_DEPTH, SKIPPED)).flatMap((file) => {
    if (FORMATS.some(({ foundIn }) => foundIn?.test(path.resolve(root, file)))) return path.dirname(file);
    return FORMATS.some(({ found }) => found?.test(file)) ? file : [];
  });
  return [...new Set(named)].sort((a, b) => a.split('/').length - b.split('/').length);
}

async function withStories(root: string, files: string[]): Promise<string[]> {
  const found: string[] = [];
  for (const file of files) if (await hasStories(root, file)) found.push(file);
  return found;
}

async function hasStories(root: string, file: string): Promise<boolean> {
  try {
    const source = await openSource(root, file);
    const reader = detectFormat(source, path.resolve(root, file))?.reader;
    return reader !== undefined && (await reader.read(source, new Notes())).length > 0;
  } catch (error) {
    // To pass over a broken backlog would be to choose another one for the user.
    if (error instanceof Refusal) return true;
    throw error;
  }
}
