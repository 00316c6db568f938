import { existsSync, readdirSync } from 'node:fs';
import { lstat, readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';
import type { CliNeeds } from '../adapter.ts';
import type { AgentCall } from '../call-types.ts';
import { inHome, namesIn, userSettings, vendorHosts } from './shared.ts';

const PROJECT_FOLDER = '.codex';

const providers = z.object({
  model_provider: z.string(),
  model_providers: z
    .record(
      z.string(),
      z.object({
        env_key: z.string().optional(),
        env_http_headers: z.record(z.string(), z.string()).optional(),
      }),
    )
    .optional(),
});

const projects = z.object({
  projects: z.record(z.string(), z.object({ trust_level: z.string().optional() })),
});

/** The variables of the provider that the user's own configuration selects, if it selects one. */
export function gatewayVariables(env: NodeJS.ProcessEnv): string[] | undefined {
  const config = userConfig(env, providers);
  if (!config || config.model_provider === 'openai') return undefined;
  const provider = config.model_providers?.[config.model_provider];
  return [provider?.env_key ?? [], Object.values(provider?.env_http_headers ?? {})].flat();
}

/**
 * Codex loads a project's rules and settings only if the user trusts it. This setting passes their trust
 * in the checkout on to the worktree, for one call, unless a story has changed those files.
 */
export async function inheritedTrust(call: AgentCall): Promise<string | undefined> {
  const trusted = userConfig(process.env, projects)?.projects[call.checkout]?.trust_level === 'trusted';
  if (!trusted || !(await isPinned(call, PROJECT_FOLDER).catch(() => false))) return undefined;
  return `projects={${JSON.stringify(call.cwd)}={trust_level="trusted"}}`;
}

export function needsOfCodex(env: NodeJS.ProcessEnv): CliNeeds {
  const inState = namesIn(stateFolder(env));
  return {
    hosts: vendorHosts(['OPENAI_']),
    folders: [stateFolder(env)],
    settings: [
      ...inState('config.toml', '.env', 'AGENTS.md', 'AGENTS.override.md', 'rules'),
      ...entriesOf(stateFolder(env)).filter((file) => file.endsWith('.config.toml')),
      // It writes its own skills beside the user's.
      ...entriesOf(path.join(stateFolder(env), 'skills')).filter((file) => !file.endsWith('/.system')),
      inHome(env, '.agents'),
    ],
    logins: inState('auth.json'),
    sessions: inState('sessions'),
  };
}

function entriesOf(folder: string): string[] {
  return existsSync(folder) ? namesIn(folder)(...readdirSync(folder)) : [];
}

function stateFolder(env: NodeJS.ProcessEnv): string {
  return env.CODEX_HOME ?? inHome(env, '.codex');
}

async function isPinned(call: AgentCall, name: string): Promise<boolean> {
  const file = path.join(call.cwd, name);
  if (!(await lstat(file)).isDirectory())
    return (await call.readPinned(name))?.equals(await readFile(file)) ?? false;
  const entries = await readdir(file);
  return (await Promise.all(entries.map((entry) => isPinned(call, `${name}/${entry}`)))).every(Boolean);
}

function userConfig<T>(env: NodeJS.ProcessEnv, schema: z.ZodType<T>): T | undefined {
  return userSettings(path.join(stateFolder(env), 'config.toml'), parse, schema);
}
