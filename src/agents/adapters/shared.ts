import { parse as parseJsonc } from 'jsonc-parser';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { digest } from '../../system/files.ts';
import type { AgentCall } from '../call-types.ts';

/** The keys of the providers that a CLI with a choice of vendors is most often used with. */
export const PROVIDER_VARIABLES = ['ANTHROPIC_*', 'OPENAI_*', 'GEMINI_*', 'GOOGLE_*', 'OPENROUTER_*'];

/** The hosts of each vendor's API and logins, by how the names of its variables begin. */
const VENDOR_HOSTS = {
  ANTHROPIC_: ['api.anthropic.com', 'console.anthropic.com', 'platform.claude.com', 'claude.ai'],
  OPENAI_: ['api.openai.com', 'auth.openai.com', 'chatgpt.com', '*.chatgpt.com'],
  GEMINI_: ['generativelanguage.googleapis.com', 'cloudcode-pa.googleapis.com', 'oauth2.googleapis.com'],
  GOOGLE_: ['aiplatform.googleapis.com', '*-aiplatform.googleapis.com', 'oauth2.googleapis.com'],
  OPENROUTER_: ['openrouter.ai'],
};

export function vendorHosts(variables: string[]): string[] {
  return Object.entries(VENDOR_HOSTS).flatMap(([prefix, hosts]) =>
    variables.some((name) => name.startsWith(prefix)) ? hosts : [],
  );
}

/** Gives a function that makes paths of the names in the folder. */
export function namesIn(folder: string): (...names: string[]) => string[] {
  return (...names) => names.map((name) => path.join(folder, name));
}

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
  return schema.safeParse(parseJsonc(content?.toString() ?? '')).data;
}

/** A CLI's own settings, or nothing if they are absent or do not fit. The CLI itself says what is wrong with them. */
export function userSettings<T>(
  file: string,
  parse: (text: string) => unknown,
  schema: z.ZodType<T>,
): T | undefined {
  try {
    return schema.parse(parse(readFileSync(file, 'utf8')));
  } catch {
    return undefined;
  }
}

export function inHome(env: NodeJS.ProcessEnv, ...parts: string[]): string {
  return path.join(env.HOME ?? homedir(), ...parts);
}

const toolInput = z
  .object({ command: z.string(), pattern: z.string(), file_path: z.string(), path: z.string() })
  .partial();

/** A tool's name and its most telling argument. */
export function describeTool(name: string, input: unknown): string {
  const given = toolInput.safeParse(input).data ?? {};
  return `${name} ${given.command ?? given.pattern ?? given.file_path ?? given.path ?? ''}`;
}
