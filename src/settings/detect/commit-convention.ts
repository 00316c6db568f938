import { hasOurTrailers } from '../../repository/git/commit-message.ts';
import { gitList } from '../../repository/git/git.ts';
import { installedHook } from './commit-hooks.ts';
import { packageJson } from './javascript.ts';
import { dig, type RepositoryFiles } from './repository-files.ts';

/** The implementer sees the log and writes `{subject}` in its style, whatever that is. */
export const COMMIT_MESSAGE_IN_STYLE = '{subject}\n\n{summary}';

/** Conventional Commits and other areas, tickets, and tags in brackets. */
const PREFIX = /^([\w./-]+(\(.+?\))?!?: |\[?[A-Z][A-Z\d]+-\d+\b|\[[^\]\n]+\] )/;
const COMMITS_READ = 40;
const FEWEST_COMMITS = 3;

/** For settings that make the story's title the subject. */
export async function subjectWarning(root: string, repo: RepositoryFiles): Promise<string | undefined> {
  const evidence = await subjectRuleOf(root, repo);
  return (
    evidence &&
    `${evidence}, but Tidemill's commits run no hooks, and have the story's title as their subject. Set commitMessage in tidemill.yaml to ${JSON.stringify(COMMIT_MESSAGE_IN_STYLE)}.`
  );
}

/** A sign-off is a person's own statement, so no agent writes one. */
export function areCommitsSignedOff(root: string): Promise<boolean> {
  return mostCommitsMatch(root, /^Signed-off-by: /m);
}

async function subjectRuleOf(root: string, repo: RepositoryFiles): Promise<string | undefined> {
  const linter = linterOf(repo);
  if (linter) return `${linter} sets a convention for commit messages`;
  if ([...messageHooks(repo), repo.read(await installedHook(root, 'commit-msg'))].some(Boolean))
    return 'A commit-msg hook checks commit messages';
  return (await mostCommitsMatch(root, PREFIX))
    ? 'Your recent commits start with a type, an area or a ticket'
    : undefined;
}

function linterOf(repo: RepositoryFiles): string | undefined {
  const file = repo.files.find((each) =>
    /^(commitlint\.config\.|\.commitlintrc|\.cz(rc|\.)|cog\.toml$)[^/]*$/.test(each),
  );
  if (file) return file;
  if (dig(packageJson(repo), 'commitlint')) return 'package.json';
  return repo.read('pyproject.toml').includes('[tool.commitizen]') ? 'pyproject.toml' : undefined;
}

/** The text of the hooks that the repository ships, whether or not they are installed. */
function messageHooks(repo: RepositoryFiles): string[] {
  const managers = repo.files.filter((file) =>
    /^(\.?lefthook\.ya?ml|\.pre-commit-config\.yaml|package\.json)$/.test(file),
  );
  return [
    ...['.husky/commit-msg', '.githooks/commit-msg'].map(repo.read),
    ...managers.map(repo.read).filter((text) => /(?<!prepare-)commit-msg/.test(text)),
  ];
}

async function mostCommitsMatch(root: string, pattern: RegExp): Promise<boolean> {
  const args = ['log', '-z', '--no-merges', '--no-show-signature', `-${COMMITS_READ}`, '--format=%B'];
  const all = await gitList(args, { cwd: root, allow: [128] });
  const messages = all.filter((message) => !hasOurTrailers(message));
  const enough = Math.max(FEWEST_COMMITS, (messages.length * 2) / 3);
  return messages.filter((text) => pattern.test(text)).length >= enough;
}
