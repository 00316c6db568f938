// Makes assertions false. Each keeps its function and still runs the code, since either may be what disarms it.
import { type TextEdit, withEdits } from '../../domain/text.ts';
import type { Assertion } from './assertions.ts';
import { endOfExpression } from './expressions.ts';
import { bareCode, JAVASCRIPT_FILE, languageOf } from './languages.ts';
import { type Suite, type Test } from './read-tests.ts';

export interface Falsified {
  text: string;
  /** The tests that must now fail. */
  tests: Set<Test>;
}

interface Rule {
  files: RegExp;
  /** Matches an assertion that the edit is sure to make false, up to where the edit applies. */
  head: RegExp;
  /** `rest` is the argument that follows the head, or with `whole` all the rest of the assertion. */
  edit(head: string, rest: string): string;
  whole?: true;
}

const asNaN: Rule['edit'] = (head, value) => `${head}[${value}, NaN][1]`;
const asNone: Rule['edit'] = (head, value) => `${head}[${value}, None][1]`;

const RULES: Rule[] = [
  {
    files: JAVASCRIPT_FILE,
    head: /^(?:(?:t\.)?assert(?:\.strict)?\.|t\.)?(?:assert|ok|is|true|match|throws|rejects|(?:deep)?(?:[sS]trict)?[eE]qual)\(/,
    edit: asNaN,
  },
  {
    files: JAVASCRIPT_FILE,
    head: /^expect\((?=[^]*\)\s*\.(?:to(?:Be|BeTruthy|BeCloseTo|(?:Strict)?Equal|Match|Contain|Have[A-Z]\w*|Throw\w*|Match\w+)\(|to\.(?:deep\.)?eq))(?![^]*\)\s*\.not\.)/,
    edit: asNaN,
  },
  {
    files: /\.py$/,
    head: /^assert +|^self\.assert(?:True|Equal|In|(?:List|Dict|Almost)Equal)\(/,
    edit: asNone,
  },
  {
    files: /\.go$/,
    head: /^if [^\n]*(?= \{\s*[tb]\.)/,
    whole: true,
    edit: (head, rest) => `${head} || true${rest}`,
  },
  {
    files: /\.go$/,
    head: /^(?:assert|require)\.Equal\(\w+(?:\.T\(\))?, /,
    edit: (head, value) => `${head}[]interface{}{${value}}`,
  },
  {
    files: /\.rs$/,
    head: /^assert_eq!/,
    whole: true,
    edit: (head, rest) => `{ ${head}(0, 1); ${head}${rest}; }`,
  },
  {
    files: /\.rs$/,
    head: /^assert!/,
    whole: true,
    edit: (head, rest) => `{ ${head}(false); ${head}${rest}; }`,
  },
  {
    files: /\.(java|kt)$/,
    head: /^(?:Assert\w*\.)?assert(?:Equals|True)/,
    whole: true,
    edit: (head, rest) => `${head}(${head.endsWith('True') ? 'false' : '0, 1'}); ${head}${rest}`,
  },
];

const FOR_HELPERS: Rule[] = [
  { files: JAVASCRIPT_FILE, head: /^\w+\(/, edit: asNaN },
  { files: /\.py$/, head: /^\w+\(/, edit: asNone },
];

/**
 * Falsifies one assertion of each test, and all those outside tests. That is the last, so that all of the test has to
 * run, unless one is `suspect`. One that the other version of the file has too is preferred, since it can be tried in
 * both. Only such a one is trusted to be a call of a helper.
 */
export function falsify(
  suite: Suite,
  text: string,
  old: Assertion[],
  suspect = new Set<Assertion>(),
): Falsified {
  const language = languageOf(suite.path);
  const code = language ? bareCode(text, language) : '';
  const oldTexts = new Set(old.map((assertion) => assertion.text));
  const isOld = (assertion: Assertion): boolean => oldTexts.has(assertion.text);

  const editOf = (assertion: Assertion): TextEdit[] => {
    const { start, helper } = assertion;
    for (const rule of helper ? (isOld(assertion) ? FOR_HELPERS : []) : RULES) {
      const [head] = (rule.files.test(suite.path) && rule.head.exec(code.slice(start, assertion.end))) || [];
      if (head === undefined) continue;
      const from = start + head.length;
      const end = rule.whole ? assertion.end : endOfExpression(code, from, head.endsWith('(') ? ',' : ',;\n');
      // A comment at the end of the line would swallow what the edit adds.
      const last = from + code.slice(from, end).trimEnd().length;
      return [{ start, end: last, text: rule.edit(text.slice(start, from), text.slice(from, last)) }];
    }
    return [];
  };
  const editsIn = (test: Test): TextEdit[] => {
    if (test === suite.rest) return test.assertions.flatMap(editOf);
    const suspects = test.assertions.filter((assertion) => suspect.has(assertion));
    return [...test.assertions, ...test.assertions.filter(isOld), ...suspects].flatMap(editOf).slice(-1);
  };

  const edited = [...suite.tests, suite.rest].map((test) => ({ test, edits: editsIn(test) }));
  const edits = edited.flatMap((each) => each.edits).sort((a, b) => a.start - b.start);
  const apart = edits.filter(({ start }, index) => edits.slice(0, index).every(({ end }) => end <= start));
  return {
    text: withEdits(text, apart),
    tests: new Set(edited.flatMap(({ test, edits }) => (edits.length > 0 ? [test] : []))),
  };
}
