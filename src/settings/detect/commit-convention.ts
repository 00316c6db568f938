import { hasOurTrailers } from '../../repository/git/commit-message.ts';
import { gitList } from '../../repository/git/git.ts';
import { installedHook } from './commit-hooks.ts';
import { packageJson } from './javascript.ts';
import { dig, type RepositoryFiles } from './repository-files.ts';

/** A rule for commit messages that the default `commitMessage` may break. */
export interface CommitConvention {
  /** What shows it, as a clause. */
  evidence: string;
  /** A `commitMessage` to start from. */
  template: string;
}

const CONVENTIONAL = 'feat: {title}\n\n{summary}';
const UNKNOWN = '{id}: {title}\n\n{summary}';
const COMMITS_READ = 40;
const FEWEST_COMMITS = 3;

const STYLES = [
  {
    name: 'follow Conventional Commits',
    pattern: /^(feat|fix|chore|docs|refactor|test|perf|build|ci|style|revert)(\(.+?\))?!?: /,
    template: CONVENTIONAL,
  },
  { name: 'start with a ticket', pattern: /^\[?[A-Z][A-Z\d]+-\d+\b/, template: UNKNOWN },
  {
    name: 'start with an area',
    pattern: /^([\w./-]+:|\[[^\]\n]+\]) /,
    template: 'AREA: {title}\n\n{summary}',
  },
  {
    name: 'are signed off',
    pattern: /^Signed-off-by: /m,
    template: '{title}\n\n{summary}\n\nSigned-off-by: NAME <ADDRESS>',
  },
];

export async function commitConventionOf(
  root: string,
  repo: RepositoryFiles,
): Promise<CommitConvention | undefined> {
  const linter = linterOf(repo);
  if (linter) return { evidence: `${linter} sets a convention for commit messages`, template: CONVENTIONAL };
  const style = await styleOfLog(root);
  const hook = messageHooks(repo)
    .concat(repo.read(await installedHook(root, 'commit-msg')))
    .find(Boolean);
  if (!hook) return style;
  const template = style?.template ?? (/feat|conventional|commitlint/.test(hook) ? CONVENTIONAL : UNKNOWN);
  return { evidence: 'A commit-msg hook checks commit messages', template };
}

export function conventionWarning({ evidence, template }: CommitConvention): string {
  return `${evidence}, but Tidemill's commits run no hooks, and have the story's title as their subject. Set commitMessage in tidemill.yaml, such as ${JSON.stringify(template)}.`;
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

async function styleOfLog(root: string): Promise<CommitConvention | undefined> {
  const args = ['log', '-z', '--no-merges', '--no-show-signature', `-${COMMITS_READ}`, '--format=%B'];
  const all = await gitList(args, { cwd: root, allow: [128] });
  const messages = all.filter((message) => !hasOurTrailers(message));
  const enough = Math.max(FEWEST_COMMITS, (messages.length * 2) / 3);
  const style = STYLES.find(({ pattern }) => messages.filter((text) => pattern.test(text)).length >= enough);
  return style && { evidence: `Your recent commits ${style.name}`, template: style.template };
}
