import { parse } from 'jsonc-parser';
import { posix } from 'node:path';
import * as z from 'zod';

/** What some commands run, directly or through package scripts, Makefiles and other scripts. */
export interface CommandFiles {
  scripts: Set<string>;
  /** The arguments of the programs that they run, among which are the tests that a runner is pointed to. */
  operands: Set<string>;
  /** Whether they may run the package script or make target of this name. */
  runsTask(name: string): boolean;
}

export interface FileReader {
  paths: Set<string>;
  read(path: string): Promise<Buffer | undefined>;
}

const TOOLING =
  /(^|[/._-])(scripts?|tools?|ci|hack|tests?|checks?|lint|verify|validate|setup|runner|gradlew|mvnw)([/._-]|$)/i;
export const PRODUCT = /(^|\/)(src|lib|app|bin|cmd)\/|(^|\/)(cli|main|index|app|server)\.\w+$/;
const WRAPPER =
  /^(\w+=.*|-.*|\d+\w?|env|exec|time|timeout|command|if|then|else|do|!|npx|cross-env|c8|nyc|uv|poetry|bundle|run)$/;
const INTERPRETER = /^((ba|z|da)?sh|source|\.|node|tsx|ts-node|deno|bun|python[\d.]*|ruby|php|perl|pwsh)$/;
const LOADS_FILE = /^(-r|--require|--import|--loader|--config|--test-reporter|--bootstrap|--rcfile)$/;
const ONLY_PARSES = /^(--check|-n|-l|py_compile|compileall)$/;
const ONLY_READS = /^([ef]?grep|rg|test|\[\[?|ls|wc)$/;
const TASK_RUNNER =
  /^(npm|pnpm|yarn|bun|composer|run-[sp]|npm-run-all|concurrently|turbo|lerna|nx|make|just|task)$/;
const TASK_FILES = ['package.json', 'composer.json', 'GNUmakefile', 'makefile', 'Makefile'];
const OTHER_TASK_FILES: Record<string, string[]> = {
  just: ['justfile', 'Justfile'],
  task: ['Taskfile.yml', 'Taskfile.yaml'],
};

const Manifest = z.object({ scripts: z.record(z.string(), z.unknown()) });

/**
 * Reads shell text loosely. The hard part is to tell a script that checks from the product that it runs:
 * to put the product back as the base has it would hide the very change that is being checked.
 */
export async function filesRunBy(commands: string[], files: FileReader): Promise<CommandFiles> {
  const scripts = new Set<string>();
  const operands = new Set<string>();
  const tasks = new Set<string>();
  const folders = new Set(['.']);
  const runsTask = (name: string): boolean =>
    [name, name.replace(/^(pre|post)/, '')].some((bare) =>
      [...tasks].some((task) =>
        task.includes('*') ? bare.startsWith(task.replace(/\*.*/, '')) : bare === task,
      ),
    );
  const resolve = (word: string, from: string): string[] =>
    [...folders, from].map((folder) => posix.join(folder, word)).filter((path) => files.paths.has(path));

  const queue = commands.map((text) => ({ text, from: '.', inScript: false }));
  const seenBodies = new Set<string>();
  const follow = async (path: string): Promise<void> => {
    if (scripts.has(path)) return;
    scripts.add(path);
    const text = (await files.read(path))?.toString() ?? '';
    const from = posix.dirname(path);
    if (isShell(path, text)) queue.push({ text, from, inScript: true });
    else for (const named of toolingNamedIn(text, (word) => resolve(word, from))) await follow(named);
  };

  for (const { text, from, inScript } of queue) {
    for (const { words, captured } of simpleCommands(text)) {
      const [program = '', ...rest] = words;
      if (program === 'cd' && rest[0]) folders.add(posix.normalize(rest[0]));
      if (TASK_RUNNER.test(program) || rest[0] === '--run') {
        for (const word of words) tasks.add(word === 't' ? 'test' : word.replace(/^npm:/, ''));
        for (const word of rest)
          if (TASK_FILES.some((name) => files.paths.has(posix.join(word, name)))) folders.add(word);
        for (const path of (OTHER_TASK_FILES[program] ?? []).flatMap((name) => resolve(name, from)))
          await follow(path);
      } else if (!ONLY_READS.test(program))
        // `tests/test_a.py::test_b` names one test in a file.
        for (const word of rest)
          for (const folder of folders) operands.add(posix.join(folder, word.replace(/::.*/, '')));
      for (const { word, underTest } of executedBy(words, inScript))
        for (const path of resolve(word, from))
          if (TOOLING.test(path) || !(captured || underTest || PRODUCT.test(path))) await follow(path);
    }
    const taskFiles = TASK_FILES.filter((name) =>
      name.endsWith('.json') ? tasks.size > 0 : tasks.has('make'),
    );
    for (const path of taskFiles.flatMap((name) => resolve(name, from)))
      for (const body of taskBodies(path, String(await files.read(path)), runsTask)) {
        if (!seenBodies.has(path + body))
          queue.push({ text: body, from: posix.dirname(path), inScript: false });
        seenBodies.add(path + body);
      }
  }
  return { scripts, operands, runsTask };
}

/** The helpers and set-up files that a program or a configuration file names in quotes. */
export function toolingNamedIn(text: string, resolve: (word: string) => string[]): string[] {
  return [...text.matchAll(/['"`](?:<rootDir>\/)?([\w./-]+)['"`]/g)]
    .flatMap(([, word = '']) => ['', '.js', '.ts'].flatMap((extension) => resolve(word + extension)))
    .filter((path) => TOOLING.test(path));
}

function isShell(path: string, text: string): boolean {
  return (
    /\.(sh|bash)$/.test(path) || /^#!.*sh\b/.test(text) || (!posix.extname(path) && !text.startsWith('#!'))
  );
}

/** `captured` commands have their output examined, or are a function's argument, as a product is. */
function simpleCommands(text: string): { words: string[]; captured: boolean }[] {
  const plain = text
    .replace(/(^|\s)#.*/g, '')
    .replaceAll('\\\n', ' ')
    .replace(/\$\(dirname [^)]*\)|\$\{?\w+\}?(?=\/)/g, '.')
    .replace(/\$[({]MAKE[)}]|\bgmake\b/g, 'make');
  return [...plain.matchAll(/((?<=\w)\(|\$\(|`)?([^;&|\n()`]+)(\|(?!\|| *(?:tee|tail)))?/g)].map(
    ([, opened, command = '', piped]) => {
      const words = command
        .replace(/['"]|\d?>+ *\S*/g, '')
        .replace(/(--[\w-]+)=/g, '$1 ')
        .replace(/^\s*[@+-]+/, '')
        .split(/\s+/)
        .filter(Boolean);
      const start = words.findIndex((word) => !WRAPPER.test(word));
      return { words: words.slice(Math.max(start, 0)), captured: Boolean(opened ?? piped) };
    },
  );
}

/** `underTest` marks what a script sources or gives arguments to, as it would the product. */
function executedBy(words: string[], inScript: boolean): { word: string; underTest: boolean }[] {
  const [program = '', ...rest] = words;
  const loaded = rest.filter((_, index) => LOADS_FILE.test(words[index] ?? ''));
  const operands = rest.filter((word) => !word.startsWith('-') && !loaded.includes(word) && word !== 'run');
  const found = loaded.map((word) => ({ word, underTest: false }));
  if (!INTERPRETER.test(program))
    return [...found, { word: program, underTest: inScript && operands.length > 0 }];
  if (rest.some((word) => ONLY_PARSES.test(word))) return found;

  const [first = '', ...args] = operands;
  const underTest = inScript && (args.length > 0 || program === '.' || program === 'source');
  return [...found, { word: rest.includes('-m') ? `${first.replaceAll('.', '/')}.py` : first, underTest }];
}

/** The commands of the tasks that may run. A make rule's prerequisites become a call of make. */
function taskBodies(path: string, text: string, runsTask: (name: string) => boolean): string[] {
  if (path.endsWith('.json')) {
    const scripts = Manifest.safeParse(parse(text)).data?.scripts ?? {};
    return Object.entries(scripts).flatMap(([name, body]) =>
      runsTask(name) ? [body].flat().map(String) : [],
    );
  }
  return [...text.matchAll(/^([^\s:=#][^:=\n]*):(?!=)(.*(?:\n\t.*)*)/gm)]
    .filter(([, targets = ''], index) => index === 0 || targets.split(' ').some(runsTask))
    .map(([, targets = '', rule = '']) => `make ${targets.startsWith('.') ? '' : rule}`);
}
