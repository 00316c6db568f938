// The kinds of value in tidemill.yaml. Scalars arrive as text. Each error message completes "… must be".
import parseDuration from 'parse-duration';
import * as z from 'zod';

const DURATION = /^(?:\d+(?:\.\d+)?\s*[a-zA-Z]+\s*)+$/;
const SIZE = /^(\d+(?:\.\d+)?)\s*([kmg]?)i?b?$/i;
const DAY = 24 * 60 * 60_000;

export function text(what: string): z.ZodString {
  return z.string(what).trim().min(1, what);
}

export const commandValue = text('a shell command');
export const glob = text('a path or glob');
export const file = text('the path of a file');
export const flag = flagValue('true or false');
export const dollarsValue = z.preprocess(asNumber, z.number('dollars, as in 2.5').min(0, '0 or more'));

export function flagValue(what: string): z.ZodType<boolean> {
  return z.preprocess(asBoolean, z.boolean(what));
}

export function whole(least: number): z.ZodType<number> {
  const what = `a whole number, ${least} or more`;
  return z.preprocess(asNumber, z.int(what).min(least, what));
}

/** `synonyms` are other words that people try, by the name that each stands for. */
export function oneOf<const Name extends string>(
  names: readonly Name[],
  synonyms: Record<string, NoInfer<Name>> = {},
): z.ZodType<Name> {
  const meanings = new Map(Object.entries(synonyms));
  const meaning = (value: unknown): unknown => {
    const word = typeof value === 'string' ? value.trim().toLowerCase() : undefined;
    return word === undefined ? value : (meanings.get(word) ?? word);
  };
  return z.preprocess(meaning, z.enum(names, `one of ${names.join(', ')}`));
}

export const duration = measure('a duration with its unit, as in 90s, 20m or 1h30m', asMilliseconds).refine(
  (ms) => ms <= 366 * DAY,
  'at most a year',
);

/** How long a process may take. Node's timers cannot wait for more than 24 days. */
export const timeLimit = duration.refine((ms) => ms > 0 && ms <= 24 * DAY, 'above 0 and at most 24d');

export const size = measure('a size above 0, as in 500 KB or 5 MB', asBytes);

/** A mapping that takes only these keys. A key with nothing after it counts as not set. */
export function sectionValue<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape, z.core.$strict>>> {
  const keys = Object.keys(shape).join(', ');
  const withoutEmpty = (value: unknown): unknown =>
    isMapping(value)
      ? Object.fromEntries(Object.entries(value).filter(([key, held]) => held !== null || !(key in shape)))
      : value;
  const error = ({ code }: { code?: string }): string =>
    code === 'unrecognized_keys' ? keys : `a mapping with keys such as ${keys.split(', ', 3).join(', ')}`;
  // A union would settle on a form whose only faults are unknown keys, and drop the complaints of a closer one.
  const failOutright = (payload: z.core.ParsePayload): void => {
    payload.issues = payload.issues.map((issue) => ({ ...issue, continue: false }));
  };
  return z.preprocess(withoutEmpty, z.strictObject(shape, { error }).check(failOutright));
}

/** A list, or its one item alone. */
export function listValue<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.union([item.transform((one) => [one]), z.array(item, 'a list')]);
}

/** A list of single words, whose brackets may be left out: `plan, qa`. */
export function words<Word>(word: z.ZodType<Word>): z.ZodType<Word[]> {
  const split = (value: unknown): unknown => (typeof value === 'string' ? value.match(/[^\s,]+/g) : value);
  return z.preprocess(split, listValue(word));
}

/** A program's arguments: a list, or one line that is split at spaces outside quotes. */
export const argv = z.union([
  z
    .string('a list of arguments')
    .regex(/^(?:"[^"]*"|'[^']*'|[^"'|&;<>$`])*$/, 'a list such as [sh, -c, "…"], since no shell reads it')
    .transform(splitArguments),
  z.array(z.string('text'), 'a list of arguments'),
]);

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The number in the union is for editors, which see one where a person typed `0` or `4096`. */
function measure(what: string, read: (typed: string) => number | undefined): z.ZodType<number> {
  return z.union([z.string(what), z.number(what)]).transform((typed, context) => {
    const amount = read(String(typed).trim());
    if (amount === undefined) context.issues.push({ code: 'custom', message: what, input: typed });
    return amount ?? z.NEVER;
  });
}

function asMilliseconds(typed: string): number | undefined {
  if (typed === '0') return 0;
  if (!DURATION.test(typed)) return undefined;
  // Part by part, since the library skips a unit that it does not know.
  const parts = (typed.match(/[\d.]+\D+/g) ?? []).map((part) => parseDuration(part) ?? NaN);
  const total = parts.reduce((sum, part) => sum + part, 0);
  return Number.isFinite(total) ? Math.round(total) : undefined;
}

function asBytes(typed: string): number | undefined {
  const [, amount, unit = ''] = SIZE.exec(typed) ?? [];
  const bytes = Math.round(Number(amount) * 1024 ** ['', 'k', 'm', 'g'].indexOf(unit.toLowerCase()));
  return Number.isSafeInteger(bytes) && bytes > 0 ? bytes : undefined;
}

function asNumber(value: unknown): unknown {
  const digits = typeof value === 'string' ? value.trim().replace(/^\$|_/g, '') : '';
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(digits) ? Number(digits) : value;
}

function asBoolean(value: unknown): unknown {
  if (typeof value !== 'string' || !/^(true|yes|on|false|no|off)$/i.test(value)) return value;
  return /^(true|yes|on)$/i.test(value);
}

function splitArguments(line: string): string[] {
  const found = line.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
  return found.map((argument) => argument.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}
