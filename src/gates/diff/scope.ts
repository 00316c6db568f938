import { posix } from 'node:path';
import type { Change } from '../../domain/code-change.ts';
import type { Rejection } from '../../domain/evidence.ts';
import { pathMatcher } from '../../domain/path-patterns.ts';
import { inline } from '../../domain/text.ts';
import type { Story } from '../../domain/story.ts';
import { type GateInput, presentFiles } from '../gate-input.ts';
import { isLockfile, isManifest } from '../manifests.ts';
import { rejectionIfAny } from '../rejections.ts';

const SYMLINK = '120000';

export async function scope({ story, change }: GateInput): Promise<Rejection | undefined> {
  const instances = [...outsidePaths(story, change), ...(await escapingLinks(change))];
  const limit = story.paths.length > 0 ? inline(story.paths, 40) : 'the repository';
  return rejectionIfAny('scope', {
    problem: 'The change reaches outside what the story may touch',
    instances,
    remedy: `Undo these, and stay within ${limit}. If the story cannot be done without them, ask a person.`,
  });
}

function outsidePaths(story: Story, change: Change): string[] {
  if (story.paths.length === 0) return [];
  const inScope = pathMatcher([...story.paths, ...story.allow]);
  const paths = change.files.map(({ path }) => path);
  // A package manager writes the lockfile whenever the manifest changes.
  const changesManifest = paths.some((path) => isManifest(path) && inScope(path));
  return paths.filter((path) => !inScope(path) && !(changesManifest && isLockfile(path)));
}

/** Such a link lets the checks read files that will never land. */
async function escapingLinks(change: Change): Promise<string[]> {
  const found: string[] = [];
  for (const { path } of presentFiles(change).filter(({ mode }) => mode === SYMLINK)) {
    const target = String(await change.after(path));
    const climbsOut = /^\.\.(\/|$)/.test(posix.join(posix.dirname(path), target));
    if (posix.isAbsolute(target) || climbsOut) found.push(`${path} (a link that leaves the repository)`);
  }
  return found;
}
