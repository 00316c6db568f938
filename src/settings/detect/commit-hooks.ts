import path from 'node:path';
import { parse as parseYaml } from 'yaml';
import { git, gitList } from '../../repository/git/git.ts';
import { isMapping } from '../values.ts';
import { packageJson } from './javascript.ts';
import { attempt, dig, type RepositoryFiles } from './repository-files.ts';

const LINTER = /lint|prettier|format|fmt|tsc|type-?check|ruff|black|flake8|mypy|clippy|biome|\bvet\b/;
const NOT_A_CHECK = /^(#|\.\s|echo\b|if\b|export\b|\w+=)|[$\\]|\bgit\s|lint-staged|pretty-quick|commitlint/;
/** A package's script of such a name rewrites files, and has no option that stops it. */
const FIXING_SCRIPT = /^(npm|pnpm|yarn|make) (run )?(format|fmt|\S*[:-](fix|write))(\s|$)/;

/**
 * The lint commands that the repository runs before a commit, over all files and without their fixes:
 * Tidemill's commits run no hooks, and a check must not change files.
 */
export function hookChecks(repo: RepositoryFiles, installed: string): string[] {
  const scripts = [repo.read('.husky/pre-commit'), repo.read('.githooks/pre-commit'), installed];
  const manifest = packageJson(repo);
  const commands = [
    // A hook that a tool generated only calls that tool, whose own settings are read below.
    ...scripts
      .filter((script) => !/generated|lefthook/i.test(script))
      .flatMap((script) => script.split('\n')),
    ...textsIn(dig(manifest, 'simple-git-hooks', 'pre-commit')),
    ...textsIn(dig(manifest, 'husky', 'hooks', 'pre-commit')),
    ...lintStaged(repo).map(overAllFiles),
    ...lefthook(repo),
  ];
  const checks = commands
    .map((command) => withoutFixes(command.trim().replace(/^exec\s+|\s*\|\|\s*exit\b.*/g, '')))
    .filter((command) => LINTER.test(command) && !NOT_A_CHECK.test(command) && !FIXING_SCRIPT.test(command));
  return [
    // gofmt succeeds whatever it finds.
    ...new Set(checks.map((check) => (check.startsWith('gofmt ') ? 'test -z "$(gofmt -l .)"' : check))),
    ...(repo.has('.pre-commit-config.yaml') ? ['pre-commit run --all-files'] : []),
  ];
}

/** Where the user's git looks for this hook. `rev-parse --git-path` would answer for Tidemill's, which has none. */
export async function installedHook(root: string, name: string): Promise<string> {
  const args = ['config', '-z', '--type=path', '--get-all', 'core.hooksPath'];
  // The last value is Tidemill's own.
  const configured = (await gitList(args, { cwd: root })).at(-2);
  const folder =
    configured ?? path.join(await git(['rev-parse', '--git-common-dir'], { cwd: root }), 'hooks');
  return path.join(folder, name);
}

function lintStaged(repo: RepositoryFiles): string[] {
  const files = repo.files.filter((file) => /^\.lintstagedrc(\.json|\.ya?ml)?$/.test(file));
  return textsIn([dig(packageJson(repo), 'lint-staged'), ...files.map((file) => yamlOf(repo, file))]);
}

function lefthook(repo: RepositoryFiles): string[] {
  const files = repo.files.filter((file) => /^\.?lefthook\.ya?ml$/.test(file));
  const jobs = files.flatMap((file) =>
    ['commands', 'jobs'].flatMap((key) => valuesOf(dig(yamlOf(repo, file), 'pre-commit', key))),
  );
  return textsIn(jobs.map((job) => dig(job, 'run'))).map((run) => run.replace(/"?\{\w*files\}"?/g, '.'));
}

/** lint-staged finds a package's programs, and adds the staged files, which tsc must not be given. */
function overAllFiles(command: string): string {
  if (/^(npm|pnpm|yarn|bash|sh)\s/.test(command)) return command;
  return `${command.startsWith('npx ') ? '' : 'npx '}${command}${/tsc\b|\s\.(\s|$)/.test(command) ? '' : ' .'}`;
}

function withoutFixes(command: string): string {
  return command
    .replace(/ (--(unsafe-)?fix(es)?\b\S*|--write\b|--apply\b\S*|-w\b)/g, '')
    .replace(/\b(prettier|black|ruff format|cargo fmt)(?= |$)(?!.* (--check|-c)\b)/, '$1 --check');
}

function yamlOf({ read }: RepositoryFiles, file: string): unknown {
  return attempt((): unknown => parseYaml(read(file), { logLevel: 'error' }));
}

function textsIn(value: unknown): string[] {
  return typeof value === 'string' ? [value] : valuesOf(value).flatMap(textsIn);
}

function valuesOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : isMapping(value) ? Object.values(value) : [];
}
