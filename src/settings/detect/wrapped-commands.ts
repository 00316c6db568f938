// Looks through a package's scripts and a Makefile's targets, to the programs that they start.
import { escapeRegExp } from '../../domain/text.ts';
import { type SimpleCommand, simpleCommands } from './simple-commands.ts';
import { packageAround } from './commands.ts';
import { MAKEFILES } from './ecosystems.ts';
import { packageJson } from './javascript.ts';
import { dig, filesOfFolder, type RepositoryFiles } from './repository-files.ts';

export interface Wrapper {
  kind: 'script' | 'target';
  /** Of the script or the target. */
  name: string;
  /** Its shell, as written. */
  body: string;
  parts: SimpleCommand[];
}

const SCRIPT =
  /^(?:(?:npm|pnpm|yarn|bun) (?:(?:-s|--silent) )?(?:run(?:-script)? )?(?:(?:-s|--silent|--if-present) )?|node --run )(\w[\w:.-]*)(.*)$/;
/** Without `run` these are the package manager's own commands, even if a script has the same name. */
const BUILT_IN = /^(npm (?!-|run|test\b)|\w+ (install|i|ci|add|publish|pack|version|audit)( |$))/;
const SEVERAL_SCRIPTS = /^(?:npm-run-all2?|run-[ps]) (.+)$/;
const TARGET = /^(?:make|\$\(MAKE\)) (?:-\w+ )*(\w[\w./-]*(?: \w[\w./-]*)*)$/;
const LAUNCHER =
  /^(?:npx(?: -\S+)*|(?:npm|pnpm|yarn) (?:exec|run)(?: --)?|pnpm|yarn|(?:uv|poetry) run(?: --(?:group|only-group|extra|python|with) \S+| -\S+)*|(?:\S*\/)?python[\d.]* -m) |^(?:\.\/)?(?:node_modules\/\.bin|\.?venv\/bin)\//;
const REACHES_OUT =
  /\b(deploy|publish|upload|(?<!-)release|(?<!no-)install|docker|podman|curl|wget|ssh|scp|sudo|kubectl|terraform|aws|gcloud|vercel|netlify|wrangler|sentry-cli|dlx|uvx|npm (ci|i)|go get|git (push|commit|add|tag))\b|@latest|\$[{(]?\w*(TOKEN|SECRET|PASSWORD|KEY)/;
const MOST_NESTING = 8;

/** Takes a command without its launcher. */
export function rewritesFiles(text: string): boolean {
  return / (--(fix|write|apply)\b(?!-dry)|-w\b)|^((dprint|deno|cargo|go) fmt|oxfmt|black|isort|ruff format)\b(?!.* --check)/.test(
    text,
  );
}

export function wrapperOf(repo: RepositoryFiles, { text, folder }: SimpleCommand): Wrapper | undefined {
  const [, script, args = ''] = SCRIPT.exec(text) ?? [];
  if (script && !BUILT_IN.test(text)) return scriptOf(repo, packageAround(repo, folder), script, args);
  const targets = TARGET.exec(text)?.[1];
  return targets === undefined ? undefined : targetOf(repo, folder, targets);
}

/** The commands that it comes to, each without `npx`, `uv run` or the like. */
export function programsOf(repo: RepositoryFiles, command: SimpleCommand, depth = 0): SimpleCommand[] {
  const wrapper = depth < MOST_NESTING ? wrapperOf(repo, command) : undefined;
  if (wrapper) return wrapper.parts.flatMap((part) => programsOf(repo, part, depth + 1));
  return [{ ...command, text: withoutLauncher(command.text) }];
}

/** Whether neither it nor anything that it calls installs, delivers, commits or uses a secret. */
export function isLocalOnly(repo: RepositoryFiles, command: SimpleCommand, depth = 0): boolean {
  const wrapper = wrapperOf(repo, command);
  if (REACHES_OUT.test(wrapper?.body ?? command.text) || depth > MOST_NESTING) return false;
  return wrapper?.parts.every((part) => isLocalOnly(repo, part, depth + 1)) ?? true;
}

export function withoutLauncher(text: string): string {
  return LAUNCHER.test(text) ? withoutLauncher(text.replace(LAUNCHER, '')) : text;
}

function scriptOf(repo: RepositoryFiles, folder: string, name: string, args: string): Wrapper | undefined {
  const scripts = dig(packageJson(filesOfFolder(repo, folder)), 'scripts');
  const own = dig(scripts, name);
  if (typeof own !== 'string') return undefined;
  const all = [
    dig(scripts, `pre${name}`),
    own + args.replace(/^ --(?= )| --(silent|if-present)/g, ''),
    dig(scripts, `post${name}`),
  ];
  const body = all.filter((text) => typeof text === 'string').join('\n');
  const parts = simpleCommands(body, folder).flatMap((part) => {
    const patterns = SEVERAL_SCRIPTS.exec(part.text)?.[1]?.replace(/["']/g, '').split(' ');
    if (!patterns) return part;
    const named = new RegExp(
      `^(${patterns.map((each) => escapeRegExp(each).replace(/(\\\*)+/g, '.+')).join('|')})$`,
    );
    return Object.keys(scripts ?? {}).flatMap((each) =>
      named.test(each) ? { ...part, text: `npm run ${each}` } : [],
    );
  });
  return { kind: 'script', name, body, parts };
}

function targetOf(repo: RepositoryFiles, folder: string, name: string): Wrapper | undefined {
  const makefile = MAKEFILES.map(filesOfFolder(repo, folder).read)
    .join('\n')
    .replace(/\s*\\\n\s*/g, ' ');
  const ruleOf = (target: string): RegExpExecArray | null =>
    new RegExp(`^${escapeRegExp(target)}(?: [^:=\\n]*)?:(?!=)([^#\\n]*).*((?:\\n\\t.*)*)`, 'm').exec(
      makefile,
    );
  const targets = name.split(' ');
  if (!targets.every(ruleOf)) return undefined;
  const [, prerequisites = name, recipe = ''] = (targets.length === 1 && ruleOf(name)) || [];
  const lines = [
    ...prerequisites.split(/\s+/).flatMap((target) => (target && ruleOf(target) ? `make ${target}` : [])),
    ...recipe.split('\n').map((line) => line.replace(/^\t[@+]*/, '')),
  ];
  // Each line of a recipe has a shell of its own.
  const parts = lines.flatMap((line) => simpleCommands(line, folder));
  return { kind: 'target', name, body: lines.join('\n'), parts };
}
