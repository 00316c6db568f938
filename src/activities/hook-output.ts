import * as z from 'zod';
import { parseJson } from '../domain/text.ts';

const directiveSchema = z
  .object({ prompt: z.string().optional(), ask: z.string().optional() })
  .refine(({ prompt, ask }) => (prompt ?? ask) !== undefined);

type Directive = z.infer<typeof directiveSchema>;

/** What a hook that passed has said: in JSON, as its whole output or on lines of it, or else as plain text. */
export function directivesIn(output: string): { prompt: string[]; ask?: string } {
  const whole = parse(output);
  const directives = whole ? [whole] : output.split('\n').flatMap((line) => parse(line) ?? []);
  const texts = directives.length > 0 ? directives.map(({ prompt = '' }) => prompt) : [output];
  return {
    prompt: texts.map((text) => text.trim()).filter(Boolean),
    ask: directives.find(({ ask }) => ask)?.ask,
  };
}

function parse(text: string): Directive | undefined {
  return directiveSchema.safeParse(parseJson(text)).data;
}
