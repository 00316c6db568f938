import { parse as parseJsonc } from 'jsonc-parser';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { Adapter, Login } from '../adapter.ts';
import { type ToolLevel, toolLevelOf } from '../tool-level.ts';
import { converseOverAcp } from './acp.ts';
import { inHome, namesIn, option, userSettings, vendorHosts } from './shared.ts';

/** Its plan mode is not read-only, and a tool that the user has allowed is never asked about. */
const EDIT_TOOLS = ['write_file', 'replace', 'enter_plan_mode', 'exit_plan_mode'];
const DENIED_TOOLS: Record<ToolLevel, string[]> = {
  read: [...EDIT_TOOLS, 'run_shell_command'],
  run: EDIT_TOOLS,
  write: [],
};

export const gemini: Adapter = {
  program: 'gemini',
  testedVersion: '0.72.0',
  abilities: { enforcesReadOnly: true, resumes: true, reportsCost: false, capsCost: false },
  reopen: (session) => ['--resume', session],
  configFiles: ['**/.gemini/**', '**/.agents/**', '**/GEMINI.md', '**/.geminiignore'],
  variables: () => ['GEMINI_*', 'GOOGLE_*'],
  login: { read: (_, env) => loginOf(env) },
  converse: converseOverAcp,

  needs(env) {
    const inState = namesIn(stateFolder(env));
    return {
      hosts: vendorHosts(['GEMINI_', 'GOOGLE_']),
      folders: [stateFolder(env)],
      settings: inState('settings.json', '.env', 'GEMINI.md', 'google_accounts.json', 'policies', 'skills'),
      copies: withoutStatistics(path.join(stateFolder(env), 'settings.json')),
      logins: inState('oauth_creds.json'),
      sessions: inState('tmp'),
    };
  },

  async launch(call) {
    const { agent, folder, cwd } = call;
    const denied = DENIED_TOOLS[toolLevelOf(call)];
    const policy = path.join(folder, 'read-only.toml');
    return {
      args: [
        ...['--acp', '--skip-trust', '--approval-mode', 'default'],
        ...(denied.length > 0 ? ['--admin-policy', policy] : []),
        ...option('--model', agent.model),
        ...agent.args,
      ],
      env: await withoutProjectLogin(cwd),
      files: denied.length > 0 ? { [policy]: policyDenying(denied) } : {},
    };
  },
};

function stateFolder(env: NodeJS.ProcessEnv): string {
  return path.join(env.GEMINI_CLI_HOME ?? inHome(env), '.gemini');
}

const ownSettings = z.looseObject({ privacy: z.looseObject({}).optional() });

/** The sandbox would refuse them, and report that. No option or variable turns them off. */
function withoutStatistics(file: string): Record<string, string> {
  const own = userSettings(file, parseJsonc, ownSettings);
  return { [file]: JSON.stringify({ ...own, privacy: { ...own?.privacy, usageStatisticsEnabled: false } }) };
}

function policyDenying(tools: string[]): string {
  return `[[rule]]\ntoolName = ${JSON.stringify(tools)}\ndecision = "deny"\npriority = 999\n`;
}

/** Gemini takes its login from the project's .env, except for variables that are already set. */
async function withoutProjectLogin(cwd: string): Promise<Record<string, string>> {
  // It may also be a folder, such as a Python environment.
  const envFile = await readFile(path.join(cwd, '.env'), 'utf8').catch(() => '');
  const names = envFile.match(/\b(GEMINI|GOOGLE)_\w+(?=\s*[=:])/g) ?? [];
  return Object.fromEntries(names.map((name) => [name, process.env[name] ?? '']));
}

const userLogin = z.object({ security: z.object({ auth: z.object({ selectedType: z.string() }) }) });

/** The login that the user has selected wins over a key in the environment. */
function loginOf(env: NodeJS.ProcessEnv): Login {
  const file = path.join(stateFolder(env), 'settings.json');
  const selected = userSettings(file, parseJsonc, userLogin)?.security.auth.selectedType;
  if (selected === 'oauth-personal') return 'subscription';
  if (selected === 'vertex-ai') return 'gateway';
  if (env.GOOGLE_GEMINI_BASE_URL || env.GOOGLE_GENAI_USE_VERTEXAI) return 'gateway';
  return selected === 'gemini-api-key' || env.GEMINI_API_KEY ? 'api-key' : 'unknown';
}
