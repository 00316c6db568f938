// A command often runs the very program that the story is to change, so a file counts only if its name says
// that it is a test or a check.
import { pathMatcher } from '../../domain/path-patterns.ts';
import { PRODUCT, type CommandFiles } from './files-run-by-commands.ts';
import { isNamedAsTest, roleOf } from './file-roles.ts';

const CHECKER = /(^|[/._-])(tests?|checks?|verify|accept(ance)?|repro(duce)?|smoke)([/._-]|$)/i;

/** Tells the files that a runner is pointed to as its tests, as in `node --test checks/`. */
export function suitesIn({ operands }: CommandFiles): (path: string) => boolean {
  const isCovered = pathMatcher([...operands].filter(isNamedAsChecker));
  return (path) => isCovered(path) && !PRODUCT.test(path);
}

/** Tells the tests and scripts that these commands run by name. Helpers that those load are not among them. */
export function checkersIn({ scripts, operands }: CommandFiles): (path: string) => boolean {
  const isCovered = pathMatcher([...operands]);
  return (path) => {
    const isNamed = scripts.has(path) || operands.has(path);
    if (!roleOf(path)) return isNamed && isNamedAsChecker(path);
    return isNamed || (isNamedAsTest(path) && isCovered(path));
  };
}

export function isNamedAsChecker(path: string): boolean {
  return CHECKER.test(path) && !PRODUCT.test(path);
}
