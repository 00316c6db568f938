import { absolutePath } from '../../jobs/environment.ts';
import { decodeNames, encodeNames } from '../../system/file-names.ts';
import { FILTER_FOLDER } from '../git/filters.ts';
import { gitBytes } from '../git/git.ts';

/** A commit's files as Tidemill's own git commands see them: through nothing that is inside the worktree. */
export interface Checkout {
  gitDir: string;
  index: string;
  path: string;
  /** Where it is in the worktree: empty, or a submodule's path with a slash after it. */
  prefix: string;
  commit: string;
  /** With the sandbox on, filters start in the user's checkout: in the worktree they could run what a job wrote. */
  filterFolder?: string;
}

// The index must be one complete, self-contained file, whatever the user's global settings say.
const PLAIN_INDEX = ['splitIndex', 'sparseCheckout', 'ignoreStat', 'untrackedCache']
  .map((setting) => `'core.${setting}=false'`)
  .concat("'submodule.recurse=false'")
  .join(' ');

export async function gitIn(checkout: Checkout, args: string[], input?: string): Promise<string> {
  return (await runGitIn(checkout, args, input)).output;
}

export async function runGitIn(
  checkout: Checkout,
  args: string[],
  input = '',
): Promise<{ output: string; warnings: string }> {
  const env = {
    GIT_DIR: checkout.gitDir,
    GIT_WORK_TREE: checkout.path,
    GIT_INDEX_FILE: checkout.index,
    GIT_CONFIG_PARAMETERS: PLAIN_INDEX,
    ...(checkout.filterFolder && { [FILTER_FOLDER]: checkout.filterFolder, PATH: absolutePath() }),
  };
  const { stdout, stderr } = await gitBytes(args, { cwd: checkout.path, env, input: encodeNames(input) });
  return { output: decodeNames(stdout).replace(/\n$/, ''), warnings: stderr.toString() };
}
