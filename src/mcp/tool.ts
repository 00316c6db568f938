import * as z from 'zod';

export interface ToolContext {
  dir: string;
  /** Adds a warning or a word of progress to the result. */
  say: (text: string) => void;
  /** Aborts when the host cancels the call or leaves. */
  signal: AbortSignal;
}

export interface McpTool {
  description: string;
  input: z.ZodObject;
  /** Gets what `input` has parsed. */
  call(input: never, context: ToolContext): Promise<string>;
}

/** An unknown argument is refused, so that nobody takes it for applied. */
export function tool<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
  call: (input: z.output<z.ZodObject<Shape>>, context: ToolContext) => Promise<string>,
): McpTool {
  return { description, input: z.strictObject(shape), call };
}

export function textArgument(description: string): z.ZodString {
  return z.string().trim().min(1).describe(description);
}

export const STORY_ID = textArgument("A story's id, as `backlog` and `status` give it");
export const ASK_ID = textArgument("An open ask's id, as `status` gives it");
export const BACKLOG_FILE = textArgument('A backlog file, if not the usual one').optional();

/** One line for each field and for each item of a list, so that pages end between items and hold no indentation. */
export function jsonLines(fields: object): string {
  const lines = Object.entries(fields).map(([name, value]: [string, unknown]) => {
    const items = Array.isArray(value) ? value.map((item) => JSON.stringify(item)) : [];
    return `"${name}":${items.length > 0 ? `[\n${items.join(',\n')}\n]` : JSON.stringify(value ?? null)}`;
  });
  return `{\n${lines.join(',\n')}\n}`;
}
