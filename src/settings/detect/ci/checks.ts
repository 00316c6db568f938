// Chooses the commands of CI that build, lint, or check types or formatting, and that can do so in a clean worktree.
import { shellQuoted } from '../../../domain/text.ts';
import { type DetectedCommands, isSetUp } from '../commands.ts';
import { commandIn, type RepositoryFiles } from '../repository-files.ts';
import {
  isLocalOnly,
  programsOf,
  rewritesFiles,
  withoutLauncher,
  type Wrapper,
  wrapperOf,
} from '../wrapped-commands.ts';
import { GOFMT_CHECK, isOnPath, linterCommand, type LocalCommand, TEST_RUNNER } from './linters.ts';
import { type SimpleCommand, simpleCommands } from '../simple-commands.ts';
import type { CiStep } from './step.ts';

/** One with a `doubt` is only suggested, since a check that fails on the base keeps a run from starting. */
export interface CiCheck extends LocalCommand {
  /** The file and the job. */
  source: string;
}

type Candidate = LocalCommand & Omit<SimpleCommand, 'text'>;

const NAME_OF_CHECK =
  /build|compile|lint|type|tsc|check|verify|validate|format|fmt|prettier|style|\bvet\b|clippy/i;
const DELIVERY = /deploy|publish|release|\bpages\b|upload|autofix/i;
/** Expressions, variables, pipes, redirections and fallbacks, all of which mean something else outside CI. */
const NEEDS_SHELL = /[$`|<>&]/;
/** Pairs of commands, of which the first does all that the second would. */
const INCLUDES: [RegExp, RegExp][] = [
  [/^cargo test\b/, /^cargo (build|check)\b(?!.*features)/],
  [/^go test \.\/\.\.\./, /^go build\b/],
  [/^pre-commit run\b/, /^pre-commit run\b/],
];
const MOST_NESTING = 4;

export function ciChecksOf(
  repo: RepositoryFiles,
  steps: CiStep[],
  own: string,
  { setup, checks }: DetectedCommands,
): CiCheck[] {
  const found = steps.flatMap((step) => {
    if (
      DELIVERY.test(`${step.file} ${step.job}`) ||
      Object.values(step.env).some((value) => value.includes('secrets.'))
    )
      return [];
    return candidatesOf(repo, step)
      .filter(({ folder }) => hasFolder(repo, folder) && isRelated(folder, own))
      .map(({ run, folder, variables, doubt }): CiCheck => ({
        run: commandIn(folder, [...variables, run].join(' ')),
        source: `${step.file}, job ${step.job}`,
        doubt: (isSetUp(repo, folder, setup) ? doubt : `set-up does not cover ${folder}`) ?? doubtAbout(step),
      }));
  });
  const kept: CiCheck[] = [];
  const ordered = [...found.filter(({ doubt }) => !doubt), ...found.filter(({ doubt }) => doubt)];
  for (const check of ordered) {
    const known = [...checks, ...kept.map(({ run }) => run)];
    if (withoutKnown(repo, [check.run], known).length > 0) kept.push(check);
  }
  return kept;
}

/** The commands that start some program that none of the known ones does. */
export function withoutKnown(repo: RepositoryFiles, commands: string[], known: string[]): string[] {
  const programs = (run: string): SimpleCommand[] =>
    simpleCommands(run, '.').flatMap((command) => programsOf(repo, command));
  const started = known.flatMap(programs);
  const isStarted = ({ folder, text }: SimpleCommand): boolean =>
    started.some(
      (other) =>
        other.folder === folder &&
        (other.text === text || INCLUDES.some(([whole, part]) => whole.test(other.text) && part.test(text))),
    );
  return commands.filter((run) => !programs(run).every(isStarted));
}

function candidatesOf(repo: RepositoryFiles, { script, folder, env }: CiStep): Candidate[] {
  const literal = Object.entries(env).filter(
    ([name, value]) => /^\w+$/.test(name) && !/[$\n]|<</.test(value),
  );
  const variables = literal.map(
    ([name, value]) => `${name}=${/^[\w./:=-]*$/.test(value) ? value : shellQuoted(value)}`,
  );
  const commands = simpleCommands(script, folder).flatMap((command) =>
    checksIn(repo, { ...command, variables: [...variables, ...command.variables] }),
  );
  const gofmt = GOFMT_CHECK.exec(script);
  if (!gofmt || /\$\{\{/.test(script)) return commands;
  const run = `test -z "$(gofmt ${gofmt[1] ?? ''}-l .)"`;
  return [...commands, { run, folder: simpleCommands('true', folder)[0]?.folder ?? '.', variables: [] }];
}

function checksIn(repo: RepositoryFiles, command: SimpleCommand, depth = 0): Candidate[] {
  const { text, folder, variables } = command;
  if (NEEDS_SHELL.test(text) || variables.some((each) => /[$`]/.test(each)) || depth > MOST_NESTING)
    return [];
  const targets = /^make( \w[\w.-]*){2,}$/.test(text) ? text.split(' ').slice(1) : [];
  if (targets.length > 0)
    return targets.flatMap((target) => checksIn(repo, { ...command, text: `make ${target}` }, depth));
  const wrapper = wrapperOf(repo, command);
  if (!wrapper) {
    const bare = { ...command, text: withoutLauncher(text) };
    const linter = isNoCheck(bare.text) ? undefined : (linterCommand(repo, bare) ?? unknownCheck(text));
    return linter ? [{ ...linter, folder, variables }] : [];
  }
  const programs = programsOf(repo, command).map((program) => program.text);
  const runsTests = programs.some((program) => TEST_RUNNER.test(program));
  if (!isLocalOnly(repo, command) || programs.some(isNoCheck)) return [];
  if (NAME_OF_CHECK.test(wrapper.name) && !runsTests)
    return [{ run: text, folder, variables, doubt: doubtAboutTarget(repo, command, wrapper) }];
  // Such as a `ci` script, which lints and then tests.
  return wrapper.parts.flatMap((part) =>
    checksIn(repo, { ...part, variables: [...variables, ...part.variables] }, depth + 1),
  );
}

/** A check changes no tracked file, ends, and can fail. */
function isNoCheck(text: string): boolean {
  return rewritesFiles(text) || / --(watch|exit-zero)\b/.test(text);
}

/** What only has the name of a check: the repository's own shell script, or a script of several packages. */
function unknownCheck(text: string): LocalCommand | undefined {
  const isOwn = /^((ba)?sh |\.\/|[\w-]+\/|(npm|pnpm|yarn|turbo|nx|just|task) )/.test(text);
  const isCheck =
    isOwn &&
    NAME_OF_CHECK.test(text) &&
    !DELIVERY.test(text) &&
    !/\b(install|add|i|ci|dlx|fix|gradlew|mvnw) |install/.test(`${text} `);
  return isCheck ? { run: text, doubt: 'init cannot tell what it does' } : undefined;
}

/** A package's scripts start what set-up has installed, but a Makefile may start anything. */
function doubtAboutTarget(
  repo: RepositoryFiles,
  command: SimpleCommand,
  { kind }: Wrapper,
): string | undefined {
  if (kind === 'script') return undefined;
  const missing = programsOf(repo, command).find(({ text }) => {
    const [program = ''] = text.split(' ');
    return !/^(echo|test|\[|go|gofmt|cargo)$/.test(program) && (program.includes('/') || !isOnPath(program));
  });
  return missing && `it starts ${missing.text.split(' ')[0] ?? ''}, which may be missing`;
}

function doubtAbout({ env, amidSecrets }: CiStep): string | undefined {
  if (amidSecrets) return 'its job has secrets';
  return Object.values(env).some((value) => /\$|<</.test(value)) ? 'CI gives it variables' : undefined;
}

function hasFolder({ files }: RepositoryFiles, folder: string): boolean {
  return folder === '.' || files.some((file) => file.startsWith(`${folder}/`));
}

/** In a monorepo, another package's checks are not this one's. */
function isRelated(a: string, b: string): boolean {
  return a === '.' || b === '.' || `${a}/`.startsWith(`${b}/`) || `${b}/`.startsWith(`${a}/`);
}
