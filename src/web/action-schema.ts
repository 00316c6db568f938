import * as z from 'zod';
import { Refusal } from '../domain/refusal.ts';
import { parseJson } from '../domain/text.ts';

const text = z.string().optional();
const story = z.string();
const lineComment = z.object({
  file: z.string(),
  line: z.int().positive(),
  side: z.enum(['old', 'new']),
  code: z.string(),
  text: z.string(),
});

const actionSchema = z.discriminatedUnion('verb', [
  z.object({ verb: z.enum(['answer', 'approve', 'reject']), ask: z.string(), text }),
  // To the client, no stories mean all, which may be more than the person has seen.
  z.object({
    verb: z.literal('accept'),
    stories: z.array(story).min(1),
    to: z.enum(['checkout', 'pull-request']),
  }),
  z.object({ verb: z.literal('revise'), story, text, comments: z.array(lineComment) }),
  z.object({ verb: z.literal('guide'), story, text, now: z.boolean() }),
  z.object({ verb: z.enum(['retry', 'skip', 'revert']), story, text }),
  z.object({
    verb: z.literal('add'),
    title: z.string(),
    body: text,
    criteria: z.array(z.string()),
    after: z.array(story),
  }),
  z.object({ verb: z.enum(['pause', 'resume', 'restart-services']) }),
  z.object({ verb: z.literal('stop'), now: z.boolean() }),
]);

export type PageAction = z.infer<typeof actionSchema>;

export interface ActionResult {
  /** What has been done, in sentences. */
  lines: string[];
  /** The pull requests that were opened. */
  links: string[];
}

export function parseAction(body: string): PageAction {
  const parsed = actionSchema.safeParse(parseJson(body));
  if (parsed.success) return parsed.data;
  throw new Refusal({
    cause: `This is not an action: ${z.prettifyError(parsed.error)}`,
    remedy: 'Load the page again.',
  });
}
