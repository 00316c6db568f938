import { gitList, lines } from './git.ts';

/** Those of these commits that a ref of the repository holds, so that git will not collect them. */
export async function reachableIn(root: string, commits: string[]): Promise<Set<string>> {
  const ids = [...new Set(commits)].filter((commit) => /^[0-9a-f]{40,64}$/.test(commit));
  if (ids.length === 0) return new Set();
  // With `--missing`, a partial clone does not ask its remote for what it lacks.
  const list = (...options: string[]): Promise<string[]> =>
    gitList(['rev-list', '--missing=allow-any', '--ignore-missing', '--stdin', ...options], {
      cwd: root,
      input: lines(ids),
    });
  const [present, loose] = await Promise.all([list('--no-walk'), list('--not', '--all')]);
  const unheld = new Set(loose);
  return new Set(present.filter((commit) => !unheld.has(commit)));
}
