import { z } from 'zod';
import { digest } from '../../home/files.ts';
import type { AgentCall } from '../call.ts';

/** The keys of the providers that a CLI with a choice of vendors is most often used with. */
export const PROVIDER_VARIABLES = ['ANTHROPIC_*', 'OPENAI_*', 'GEMINI_*', 'GOOGLE_*', 'OPENROUTER_*'];

export function option(name: string, value: string | number | undefined): string[] {
  return value === undefined ? [] : [name, String(value)];
}

/** A UUID that is the same whenever this call is made again. */
export function sessionIdOf({ folder }: AgentCall): string {
  return digest(folder, 30).replace(/(.{8})(.{4})(.{3})(.{3})(.{12})/, '$1-$2-4$3-8$4-$5');
}

/** A settings file as the base has it, or nothing if it is absent or does not fit. */
export async function pinnedSettings<T>(
  call: AgentCall,
  file: string,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  const content = await call.readPinned(file);
  const { parse } = await import('jsonc-parser');
  return schema.safeParse(parse(content?.toString() ?? '')).data;
}

const toolInput = z
  .object({ command: z.string(), pattern: z.string(), file_path: z.string(), path: z.string() })
  .partial();

/** A tool's name and its most telling argument. */
export function describeTool(name: string, input: unknown): string {
  const { command, pattern, file_path, path } = toolInput.safeParse(input).data ?? {};
  return `${name} ${command ?? pattern ?? file_path ?? path ?? ''}`;
}
