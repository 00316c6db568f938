// Reads expressions in code whose comments and strings are blanked.
import type { TextSpan } from '../../domain/text.ts';

const CHAINED = /\s{1,200}\??\./y;
const VALUE = /(['"`])((?:\\.|(?!\1)[^\\\n])*)\1|\b\d[\w.]*|\[\]/g;
const NAME = /\b[A-Za-z_]\w*/g;

/** Where the argument or statement that starts at this offset ends. */
export function endOfExpression(code: string, start: number, ends = ',;\n'): number {
  let depth = 0;
  for (let index = start; index < code.length; index++) {
    const character = code.charAt(index);
    if ('([{'.includes(character)) depth++;
    else if (')]}'.includes(character) && --depth < 0) return index;
    else if (depth === 0 && ends.includes(character)) {
      CHAINED.lastIndex = index;
      const goesOn = character === '\n' && (code[index - 1] === '\\' || CHAINED.test(code));
      if (!goesOn) return index;
    }
  }
  return code.length;
}

/** Where the lines after `offset` end that are indented further than the one at `head`, with their closing brackets. */
export function endOfIndented(code: string, head: number, offset: number): number {
  const lineStart = code.lastIndexOf('\n', head) + 1;
  const indent = code.slice(lineStart, offset + 1).search(/\S|$/);
  const outdented = new RegExp(`\\n[ \\t]{0,${indent}}[^\\s)\\]{}'"\`]`, 'g');
  outdented.lastIndex = offset;
  return outdented.exec(code)?.index ?? code.length;
}

/** The numbers and strings in some text. A string with a space is left out, as it is most often a message or a title. */
export function valuesIn(text: string): string[] {
  return [...text.matchAll(VALUE)]
    .map(([whole, , inner]) => inner ?? whole)
    .filter((value) => /^\S+$/.test(value));
}

export function identifiersIn(code: string): string[] {
  return code.match(NAME) ?? [];
}

export function spanHas({ start, end }: TextSpan, offset: number): boolean {
  return start <= offset && offset < end;
}
