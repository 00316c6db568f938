// The programs that are known to build, lint, or check types or formatting, and what it takes to start each here.
import which from 'which';
import { packageAround } from '../commands.ts';
import { javascriptTool } from '../javascript.ts';
import { pythonTool } from '../python.ts';
import { filesOfFolder, type RepositoryFiles } from '../repository-files.ts';
import type { SimpleCommand } from '../simple-commands.ts';

export interface LocalCommand {
  run: string;
  /** Why it may not work in a clean worktree on this machine. */
  doubt?: string;
}

const JAVASCRIPT =
  /^((tsc|vue-tsc|svelte-check|eslint|oxlint|stylelint|xo|standard|knip)( |$)|biome (check|ci|lint|format)\b|dprint check\b|prettier .*(?<= )(--check|-c|--list-different|-l)( |$))/;
const PYTHON =
  /^((flake8|mypy|pyright|basedpyright|pylint|pyflakes|pycodestyle)( |$)|(ruff|ty) check\b|(ruff format|black|isort) .*(?<= )(--check|--check-only)( |$))/;
/** They come with the tools that the project's tests need anyway. */
const OF_TOOLCHAIN =
  /^(cargo (build|check|clippy|doc)\b|cargo fmt .*--check|go (build|vet)\b|(\.\/gradlew|gradle)( -\S+| (\S+:)?(spotlessCheck|checkstyle\w+|ktlintCheck|detekt|lint\w*))+$|(\.\/mvnw|mvn)( -\S+| (spotless|checkstyle|fmt):check)+$)/;
const ON_PATH = /^(golangci-lint run|staticcheck|shellcheck|actionlint|yamllint)( |$)/;
const WITH_OWN_ENVIRONMENTS = /^(pre-commit run\b|(tox|nox|hatch)\b.*\b(lint|style|typing|types?|mypy)\b)/;

/** gofmt succeeds whatever it finds, so each project has a way of its own to fail on that. */
export const GOFMT_CHECK = /\bgofmt (-s )?-[dl]\b/;

export const TEST_RUNNER =
  /^(jest|vitest|mocha|ava|tape?|c8|nyc|playwright|cypress|karma|pytest|unittest|coverage|node .*--test|(go|cargo|bun|deno) test)\b/;

/** Takes a command without its launcher. Gives nothing for one that is no known check. */
export function linterCommand(
  repo: RepositoryFiles,
  { text, folder }: SimpleCommand,
): LocalCommand | undefined {
  const [tool = ''] = text.split(' ');
  const around = packageAround(repo, folder);
  const project = filesOfFolder(repo, around);
  const installed = (start: string | undefined): LocalCommand =>
    start
      ? { run: start + text.slice(tool.length) }
      : { run: text, doubt: `set-up does not install ${tool}` };

  if (JAVASCRIPT.test(text)) return installed(javascriptTool(repo, project, tool));
  if (PYTHON.test(text))
    return installed(
      pythonTool(repo, project, tool)?.replace(/^\.venv/, (venv) => pathUp(folder, around) + venv),
    );
  if (OF_TOOLCHAIN.test(text))
    return { run: text, doubt: /--target\b/.test(text) ? 'it is for another platform' : undefined };
  if (ON_PATH.test(text)) return { run: text, doubt: isOnPath(tool) ? undefined : `${tool} is not on PATH` };
  if (!WITH_OWN_ENVIRONMENTS.test(text)) return undefined;
  return { run: installed(pythonTool(repo, project, tool)).run, doubt: 'it installs tools of its own' };
}

export function isOnPath(program: string): boolean {
  return which.sync(program, { nothrow: true }) !== null;
}

function pathUp(folder: string, ancestor: string): string {
  const depthOf = (path: string): number => (path === '.' ? 0 : path.split('/').length);
  return '../'.repeat(depthOf(folder) - depthOf(ancestor));
}
