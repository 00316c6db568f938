import type { Random } from '../support/random.ts';

const CHARACTERS = [
  ...' \t\n\r#-*_`~[](){}<>:,."\'\\/|&=+@$0x',
  '\r\n',
  '\u00a0',
  '\u2028',
  '\u200b',
  '\ufeff',
  '—',
  '潮',
  '🌊',
  '\ud83c',
];
const NAMES = ['__proto__', 'constructor', 'toString', 'null', '-1', '1e999'];
/** Enough that a pattern which takes quadratic time shows. */
const LONGEST_RUN = 40_000;

/** A few edits, which draw on the words of the format that is being read. */
export function mutate(random: Random, original: string, words: string[]): string {
  const piece = () => random.oneOf(random.oneOf([CHARACTERS, words, words, NAMES]));
  let text = original;
  for (let edits = random.between(1, 6); edits > 0; edits--) {
    const at = random.between(0, text.length);
    const [before, after] = [text.slice(0, at), text.slice(at)];
    const lines = text.split('\n');
    const line = random.between(0, lines.length - 1);
    const run = (unit: string) =>
      unit.repeat(random.chance(0.1) ? Math.ceil(LONGEST_RUN / (unit.length || 1)) : random.between(2, 9));
    text = random.oneOf([
      () => before + piece() + after,
      () => before + after.slice(random.between(1, 20)),
      () => before + after.replace(/\w+/, piece),
      () => before + run(piece() + random.oneOf(['', piece()])) + after,
      () => lines.toSpliced(line, 0, piece()).join('\n'),
      () => lines.toSpliced(line, 0, random.oneOf(lines)).join('\n'),
      () => lines.toSpliced(line, 1).join('\n'),
    ])();
  }
  return text;
}

/** The same value with one of its parts, at any depth, missing or of another type. */
export function mutateJson(random: Random, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || random.chance(0.15))
    return random.oneOf([
      undefined,
      null,
      true,
      -1,
      0.5,
      1e300,
      '',
      random.oneOf(NAMES),
      [],
      [null],
      {},
      { length: 1e9 },
    ]);
  const copy = structuredClone(value);
  const key = random.oneOf(Object.keys(copy));
  if (key !== undefined) copy[key] = mutateJson(random, copy[key]);
  return copy;
}
