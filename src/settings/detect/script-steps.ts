// Reads a package's script as the simple commands that it comes to.

/** Words keep their quotes, so that they can be written into another command as they are. */
const WORD = /&&|(?:[^\s"'&|;<>()`$\\#]|"[^"`$\\]*"|'[^']*')+/g;
const LINT_SCRIPT = /^(test:)?(lint|format|prettier|type-?check)\b/;
const LINTER =
  /^(npx )?(eslint|prettier|xo|standard|biome|oxlint|stylelint|tsd|tsc(?= .*--noEmit| --noEmit))( |$)/;
const CALL_OF_SCRIPT =
  /^(?:npm|pnpm|yarn) (?:run(?:-script)? )?(?:-s |--silent )?([\w:.-]+)(?: -s| --silent)?$/;

/**
 * The words of each command, through the scripts that it calls and without linters.
 * Gives nothing for a script that needs more of the shell than `&&`.
 */
export function stepsOfScript(
  scriptOf: (name: string) => unknown,
  name: string,
  callers: string[] = [],
): string[][] | undefined {
  const script = scriptOf(name);
  if (typeof script !== 'string' || callers.includes(name)) return undefined;
  if (script.replace(WORD, '').replaceAll(' ', '') !== '') return undefined;
  const commands: string[][] = scriptOf(`pre${name}`) ? [['npm', 'run', `pre${name}`], []] : [[]];
  for (const word of script.match(WORD) ?? []) {
    if (word === '&&') commands.push([]);
    else commands.at(-1)?.push(word);
  }

  const steps = commands.map((words) => {
    const called = CALL_OF_SCRIPT.exec(words.join(' '))?.[1];
    if (LINTER.test(words.join(' ')) || LINT_SCRIPT.test(called ?? '')) return [];
    return called ? stepsOfScript(scriptOf, called, [...callers, name]) : [words];
  });
  return steps.every((each) => each !== undefined) ? steps.flat() : undefined;
}
