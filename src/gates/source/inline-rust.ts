import type { TextSpan } from '../../domain/text.ts';
import { bareCode, RUST } from './languages.ts';
import { declarationsIn } from './read-tests.ts';

const TEST_MODULE = /#\[cfg\((?:all\()?test\b[^\]]*\]\s*(?:#\[[^\]]*\]\s*)*(?:pub\S*\s+)?mod\s+(\w+)\s*[{;]/g;

export function hasInlineTests(text: string): boolean {
  return /#\[(cfg\((all\()?test|(\w+::)?test)\b/.test(text);
}

/** Everything in a Rust file that is a test or a test module, for comparison. */
export function inlineTestsOf(text: string): string {
  return [...modulesIn(text).values(), ...functionsIn(text)].join('\n');
}

/** The parts of a Rust file that are test modules or tests. */
export function rustTestSpans(text: string): TextSpan[] {
  return [...modulesIn(text).values(), ...functionsIn(text)].map((part) => {
    const start = text.indexOf(part);
    return { start, end: start + part.length };
  });
}

/**
 * The code of one version of a Rust file with the test modules of another. Tests whose bodies are found
 * in `elsewhere` have moved, perhaps with the code that they test, and are left there.
 */
export function withInlineTests(code: string, other: string, elsewhere = ''): string {
  const own = modulesIn(code);
  const moved = new Set(functionsIn(elsewhere).map(bodyOf));
  let result = code;
  for (const [name, module] of modulesIn(other)) {
    const gone = functionsIn(module).filter((test) => moved.has(bodyOf(test)));
    const rest = gone.reduce((text, test) => text.replace(test, ''), module);
    if (functionsIn(rest).length === 0) continue;
    const replaced = own.get(name);
    result = replaced === undefined ? `${result}\n${rest}\n` : result.replace(replaced, () => rest);
  }
  return result;
}

function modulesIn(text: string): Map<string, string> {
  const code = bareCode(text, RUST);
  return new Map(
    [...code.matchAll(TEST_MODULE)].map(({ 0: head, 1: name = '', index }) => [
      name,
      text.slice(index, head.endsWith(';') ? index + head.length : endOfBlock(code, index)),
    ]),
  );
}

function functionsIn(text: string): string[] {
  const code = bareCode(text, RUST);
  return declarationsIn(text, RUST).map(({ start, body }) => text.slice(start, endOfBlock(code, body)));
}

function endOfBlock(code: string, from: number): number {
  let depth = 0;
  for (let index = from; index < code.length; index++) {
    if (code[index] === '{') depth++;
    else if (code[index] === '}' && --depth === 0) return index + 1;
  }
  return code.length;
}

function bodyOf(test: string): string {
  return test.replace(/\bfn\s+\w+|\s+/g, '');
}
