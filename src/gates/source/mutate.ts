// Breaks one line at a time, by a change of an operator or a value that leaves the code runnable.
import type { TextEdit, TextSpan } from '../../domain/text.ts';
import { spanHas, endOfExpression, endOfIndented } from './expressions.ts';
import { rustTestSpans } from './inline-rust.ts';
import { bareCode, languageOf } from './languages.ts';

export interface MutableLine {
  line: number;
  /** Those that a test is likeliest to notice come first. */
  mutants: TextEdit[];
}

const MOST_MUTANTS = 3;
const LONGEST_LINE = 500;
const UNTYPED = /\.([cm]?[jt]sx?|py|rb|php)$/;

const OPPOSITES: Record<string, string> = {
  ...{ '===': '!==', '!==': '===', '==': '!=', '!=': '==', '<': '>=', '>=': '<', '>': '<=', '<=': '>' },
  ...{ '&&': '||', '||': '&&', and: 'or', or: 'and', is: 'is not', 'is not': 'is', 'not in': 'in' },
  ...{ '+': '-', '-': '+', '*': '-', '/': '*', '%': '*', '+=': '-=', '-=': '+=', '*=': '-=' },
  ...{ true: 'false', false: 'true', True: 'False', False: 'True' },
};

// A sum of strings has no difference, and `<` with no spaces is most often a generic.
const OPERATOR =
  /(?<=[\w)\]'"`] )(?:[=!]==?|[<>]=?|&&|\|\||[-+*]=|and|or|is(?: not)?|not in)(?=\s)|(?<=[\w)\]])(?:[=!]==?|&&|\|\|)|(?<=[\w)\]] )(?<!\b(?:return|yield|function|export) )[-+*/%](?= [\w($])|(?<=[\w)\]])(?<!\de)[-+*/%](?=[\w(])/g;
// The place before a condition that has no operator, or the negation that stands there.
const CONDITION =
  /(?<=\b(?:el)?if \(?|= |\breturn )(?:!|not |(?=\w))(?=(?!not )[A-Za-z_][\w.?]*(?:\([^()\n]*\))?(?:\s+\? |(?<=\bif .*)(?:\)|:| \{)))/g;
const CONSTANT = /(?<![\w.$])(?:[tT]rue|[fF]alse|\d+)(?![\w$])/g;
// Not a key, a module's name, a directive or a docstring.
const STRING = /(?<=[(,=?:[+>] ?|\breturn )(?<!\b(?:require|import)\()f?(['"`]) *\1(?!\1|:)/g;
const RESULT = /(?:\breturn|=>) +(?![{\s]|(?:null|None|nil|undefined)\b)/g;
const NOT_LOGIC =
  /^\s*(?:import\b|from\b|\} from\b|export\b.*\bfrom\b|package\b|use\b|using\b|#|@|\/\/|(?:console|log|logger|logging)\.\w+\()/;
const TYPE = /^[ \t]*(?:export )?(?:declare |interface \w|type \w+\b.*=)/gm;

export function canMutate(path: string): boolean {
  return languageOf(path) !== undefined && !/\.(sh|bash|bats)$/.test(path);
}

/** Those of these lines that hold something to break. */
export function mutableLines(path: string, text: string, lines: number[]): MutableLine[] {
  const language = languageOf(path);
  if (!language) return [];
  const code = bareCode(text, language);
  const starts = [0, ...[...code.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const spared = path.endsWith('.rs') ? rustTestSpans(text) : /\.[cm]?tsx?$/.test(path) ? typesIn(code) : [];

  return lines.flatMap((line) => {
    const span = { start: starts[line - 1] ?? code.length, end: starts[line] ?? code.length };
    const bare = code.slice(span.start, span.end);
    const isSpared = spared.some((each) => spanHas(each, span.start + bare.search(/\S/)));
    if (isSpared || bare.length > LONGEST_LINE || NOT_LOGIC.test(bare)) return [];
    // A condition may be followed by its `?` on the next line.
    const withNext = code.slice(
      span.start,
      Math.min(starts[line + 1] ?? code.length, span.end + LONGEST_LINE),
    );
    const found = (pattern: RegExp, replace: (old: string) => string | undefined): TextEdit[] =>
      [...withNext.matchAll(pattern)].flatMap(({ 0: { length }, index }) => {
        const start = span.start + index;
        const changed = start < span.end ? replace(text.slice(start, start + length)) : undefined;
        return changed === undefined ? [] : [{ start, end: start + length, text: changed }];
      });
    const mutants = [
      ...found(OPERATOR, (old) => OPPOSITES[old]),
      ...found(CONDITION, (old) => (old ? '' : path.endsWith('.py') ? 'not ' : '!')),
      ...found(CONSTANT, (old) => OPPOSITES[old] ?? otherNumber(old)),
      ...found(STRING, (old) =>
        old.endsWith('"') || UNTYPED.test(path) ? old.replace(/.$/, 'X$&') : undefined,
      ),
    ].slice(0, MOST_MUTANTS);
    if (mutants.length === 0) mutants.push(...withoutResult(path, { text, code }, span));
    return mutants.length > 0 ? [{ line, mutants }] : [];
  });
}

/** Downwards, so that it still fits its type. */
function otherNumber(digits: string): string {
  return String(digits === '0' ? 1n : BigInt(digits) - 1n);
}

function typesIn(code: string): TextSpan[] {
  return [...code.matchAll(TYPE)].map(({ 0: head, index }) => {
    const start = index + head.search(/\S/);
    return { start, end: endOfIndented(code, start, start) };
  });
}

/** A last resort, since the weakest test notices it: the function does all its work, and then gives nothing. */
function withoutResult(
  path: string,
  { text, code }: Record<'text' | 'code', string>,
  line: TextSpan,
): TextEdit[] {
  if (!/\.([cm]?[jt]sx?|py)$/.test(path)) return [];
  const [found] = code.slice(line.start, line.end).matchAll(RESULT);
  if (!found) return [];
  const start = line.start + found.index + found[0].length;
  const value = code.slice(start, endOfExpression(code, start)).trimEnd();
  // A bare name is a type, or only passes on what other lines have worked out.
  if (!/[\w)\]'"`]$/.test(value) || /^\w+$/.test(value)) return [];
  const end = start + value.length;
  return [{ start, end, text: `[${text.slice(start, end)}, ${path.endsWith('.py') ? 'None' : 'null'}][1]` }];
}
