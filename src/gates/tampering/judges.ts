// A command often runs the very program that the story is to change, so a file counts only if its name says
// that it judges.
import { pathMatcher } from '../../domain/paths.ts';
import { PRODUCT, type Reach } from './reach.ts';
import { isNamedAsTest, roleOf } from './roles.ts';

const JUDGE = /(^|[/._-])(tests?|checks?|verify|accept(ance)?|repro(duce)?|smoke)([/._-]|$)/i;

/** Tells the files that a runner is pointed to as its tests, as in `node --test checks/`. */
export function suitesIn({ operands }: Reach): (path: string) => boolean {
  const isCovered = pathMatcher([...operands].filter(isNamedAsJudge));
  return (path) => isCovered(path) && !PRODUCT.test(path);
}

/** Tells the tests and scripts that these commands run by name. Helpers that those load are not among them. */
export function judgesIn({ scripts, operands }: Reach): (path: string) => boolean {
  const isCovered = pathMatcher([...operands]);
  return (path) => {
    const isNamed = scripts.has(path) || operands.has(path);
    if (!roleOf(path)) return isNamed && isNamedAsJudge(path);
    return isNamed || (isNamedAsTest(path) && isCovered(path));
  };
}

export function isNamedAsJudge(path: string): boolean {
  return JUDGE.test(path) && !PRODUCT.test(path);
}
