const NUMBERED = /^(.*?)(\d{1,9})$/;
/** As `idFromText` makes them, whose digest may end in a number by chance. */
const FROM_WORDS = /(^|-)[0-9a-f]{6}$/;

/**
 * The next id in the pattern that most of `ids` have: `TIDE-010` after `TIDE-009`.
 * It comes after those of `taken` too, and is not a word of `text`, where a removed story may still be named.
 */
export function nextId(ids: string[], taken: string[], text: string): string {
  const patterns = new Map<string, { uses: number; digits: number }>();
  let prefix = 'S';
  for (const id of ids) {
    const [, start, number] = NUMBERED.exec(id) ?? [];
    if (start === undefined || !number || (FROM_WORDS.test(id) && /[a-z]/.test(id))) continue;
    const uses = (patterns.get(start)?.uses ?? 0) + 1;
    patterns.set(start, { uses, digits: number.length });
    if (uses >= (patterns.get(prefix)?.uses ?? 0)) prefix = start;
  }
  let highest = 0;
  for (const id of [...ids, ...taken]) {
    const [, start, number] = NUMBERED.exec(id) ?? [];
    if (start?.toLowerCase() === prefix.toLowerCase()) highest = Math.max(highest, Number(number));
  }
  const words = new Set(/\p{L}/u.test(prefix) ? text.match(/[\p{L}\p{N}]+(?:[._-][\p{L}\p{N}]+)*/gu) : []);
  for (;;) {
    const id = `${prefix}${String(++highest).padStart(patterns.get(prefix)?.digits ?? 1, '0')}`;
    if (!words.has(id)) return id;
  }
}
