import { oneLine, type TextSpan } from '../../domain/text.ts';
import { endOfExpression, identifiersIn, valuesIn } from './expressions.ts';

export interface Assertion extends TextSpan {
  /** Without its layout, so that it is equal wherever it moves. */
  text: string;
  /** As it is written, on one line. */
  shown: string;
  /** The functions that it calls, without those of the assertion library. */
  calls: string[];
  /** The variables and values that it examines. */
  operands: string[];
  /** 2 if it asks for one exact result, 1 if for any of a kind, and 0 if nearly anything will do. */
  strength: 0 | 1 | 2;
  /** Set if it is a call of the project's own helper, such as `same(add(2, 3), 5)`. */
  helper?: string;
}

/** One file's text, and the same with its comments and strings blanked. */
export interface SourceText {
  text: string;
  code: string;
}

const LIBRARY_CALL = new RegExp(
  [
    /(?:(?:self|this|t|chai|Assert\w*)(?:\.|::))?(?:[aA]ssert|expect|debug_assert)\w*(?:\.\w+)*!?(?:<[^\n(]*>)?\(/,
    /assert\w* +(?![=,}]|from\b|as\b)|(?<=\$this->)assert\w+\(|require\.[A-Z]\w*\(|(?:pytest\.)?(?:raises|warns)\(/,
    /(?:t\.)?(?:(?:not)?(?:[dD]eep)?(?:[sS]trict)?[eE]quals?|ok|notOk|throws(?:Async)?|rejects)\(/,
    /t\.(?:is|not|true|false|truthy|falsy|same|like|match|regex|snapshot|Error|Fatal|Fail)f?\(/,
    /\w[\w.]*(?:\([^\n]{0,300}\))?\.[sS]hould\b/,
  ]
    .map(({ source }) => source)
    .join('|')
    .replace(/.+/, '(?<![\\w.$])(?<!(?:def|function|fn|func|import) )(?:$&)'),
  'g',
);
const FAILS_IF =
  /\bif\b[^\n]{0,300}?\s{0,200}(?:\b(?:throw|raise)\b|\b[tb]\.(?:Error|Fatal|Fail)\w*|\bexit\(1\))/g;
const STATEMENT_START = /(?:^|[{;]|=>|\bawait)[ \t]*$/;
const BARE_CALL = /(?<![\w.$])(?!(?:if|for|while|switch|catch|it|test|describe|suite)\b)([a-z_]\w*)\(/gi;
const CALLED = /(?<!\w|^(?:assert|require|t)\.)[A-Za-z_]\w*(?=\()/g;
const VARIABLE = /(?<![\w.])[A-Za-z_]\w*(?!\w|[\w.]*\()/g;
const TRIVIAL = /\|\|| or |\btypeof\b|\((.{1,200}), ?\1\)$/;
const EXACT =
  /(?<![nN]ot[._A-Za-z]{0,10})(?:[eE]q(?:ual|l|\b)|_eq|toBe\(|toBe(?:Null|Undefined)|toHave|\.is\(|[sS]ame|[sS]napshot)|==|^if .*!=| is (?!not)/;
const TRUTHY =
  /^(?:t\.|self\.)?(?:assert|ok)(?:\.ok|True)?!?[ (](?!.*(?:[<>=]| in ))|toBe(?:Defined|Truthy)|is not None|\.not\.to(?:Be|Equal)\(|[nN]ot\w*Equal|^assert.*!=/;
const LIBRARY_WORD =
  /^(?:[aA]ssert\w*|expect|[sS]hould\w*|self|this|t|to(?:[A-Z]\w*)?|be|deep|not|ok|is|if|await|typeof|[tT]rue|[fF]alse|\w*[eE]quals?)$/;

/** In the order of the file. One that holds only constants, such as `assert(true)`, asserts nothing. */
export function assertionsIn(source: SourceText): Assertion[] {
  const { code } = source;
  const heads = [...code.matchAll(FAILS_IF), ...code.matchAll(LIBRARY_CALL)].sort(
    (a, b) => a.index - b.index,
  );
  const spans: TextSpan[] = [];
  for (const { 0: head, index: start } of heads) {
    if (start < (spans.at(-1)?.end ?? 0)) continue;
    spans.push(/^if\b/.test(head) ? { start, end: start + head.length } : spanFrom(code, start));
  }
  return spans.filter((span) => subjectsIn(code, span).length > 0).map((span) => assertionAt(source, span));
}

/** Calls that pass on two values and use no result. In a test with no assertion, they are its assertions. */
export function helperCallsIn(source: SourceText, { start, end }: TextSpan): Assertion[] {
  const { code } = source;
  return [...code.slice(start, end).matchAll(BARE_CALL)]
    .filter(({ 0: head, index }) => {
      const firstEnds = endOfExpression(code, start + index + head.length, ',');
      return startsStatement(code, start + index) && code[firstEnds] === ',';
    })
    .map(({ 1: helper, index }) => ({
      ...assertionAt(source, spanFrom(code, start + index)),
      helper,
      strength: 2,
    }));
}

export function startsStatement(code: string, offset: number): boolean {
  const before = code.slice(Math.max(0, offset - 200), offset);
  return STATEMENT_START.test(before.slice(before.lastIndexOf('\n') + 1)) && !/[(,[=]\s*$/.test(before);
}

export function wordsAt({ text, code }: SourceText, span: TextSpan): string[] {
  return [...new Set([...subjectsIn(code, span), ...valuesIn(text.slice(span.start, span.end))])];
}

function spanFrom(code: string, start: number): TextSpan {
  return { start, end: endOfExpression(code, start) };
}

function subjectsIn(code: string, { start, end }: TextSpan): string[] {
  return identifiersIn(code.slice(start, end)).filter((word) => !LIBRARY_WORD.test(word));
}

function assertionAt(source: SourceText, span: TextSpan): Assertion {
  const written = source.text.slice(span.start, span.end);
  const code = source.code.slice(span.start, span.end);
  const own = (pattern: RegExp): string[] =>
    (code.match(pattern) ?? []).filter((word) => !LIBRARY_WORD.test(word));
  return {
    ...span,
    text: written.replace(/[\s'"`]|,(?=\s*[)\]}])/g, ''),
    shown: `\`${oneLine(written, 80)}\``,
    strength: strengthOf(oneLine(written, 1000)),
    calls: own(CALLED),
    operands: [...own(VARIABLE), ...valuesIn(written)],
  };
}

function strengthOf(written: string): Assertion['strength'] {
  // In a condition for failing, `||` adds a way to fail.
  if ((!written.startsWith('if') && TRIVIAL.test(written)) || TRUTHY.test(written)) return 0;
  // To be equal to `true` is no more than to hold.
  if (/[ (](?:[tT]rue|[fF]alse)\)?$/.test(written)) return 0;
  return EXACT.test(written) ? 2 : 1;
}
