import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Adapter, Login } from '../adapter.ts';
import { converseOverAcp } from './acp.ts';
import { option } from './shared.ts';

/** Its plan mode is not read-only, and a tool that the user has allowed is never asked about. */
const READ_ONLY_POLICY = `[[rule]]
toolName = ["write_file", "replace", "run_shell_command", "enter_plan_mode", "exit_plan_mode"]
decision = "deny"
priority = 999
`;

/** Otherwise a key in the project's .env would become its login. */
const DEFAULTS = JSON.stringify({ advanced: { ignoreLocalEnv: true } });
const ADMINISTRATORS_DEFAULTS = [
  '/etc/gemini-cli/system-defaults.json',
  '/Library/Application Support/GeminiCli/system-defaults.json',
];

export const gemini: Adapter = {
  program: 'gemini',
  testedVersion: '0.72.0',
  abilities: { enforcesReadOnly: true, resumes: true, reportsCost: false, capsCost: false },
  configFiles: ['**/.gemini/**', '**/.agents/**', '**/GEMINI.md', '**/.geminiignore'],
  variables: () => ['GEMINI_*', 'GOOGLE_*'],
  login: { read: (_, env) => loginOf(env) },
  converse: converseOverAcp,

  launch({ agent, folder, writes }) {
    const policy = path.join(folder, 'read-only.toml');
    const defaults = path.join(folder, 'defaults.json');
    const isManaged = process.env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH ?? ADMINISTRATORS_DEFAULTS.some(existsSync);
    return {
      args: [
        ...['--acp', '--skip-trust', '--approval-mode', 'default'],
        ...(writes ? [] : ['--admin-policy', policy]),
        ...option('--model', agent.model),
        ...agent.args,
      ],
      env: isManaged ? undefined : { GEMINI_CLI_SYSTEM_DEFAULTS_PATH: defaults },
      files: { [policy]: READ_ONLY_POLICY, [defaults]: DEFAULTS },
    };
  },
};

function loginOf(env: NodeJS.ProcessEnv): Login {
  if (env.GOOGLE_GEMINI_BASE_URL || env.GOOGLE_GENAI_USE_VERTEXAI) return 'gateway';
  return env.GEMINI_API_KEY ? 'api-key' : 'unknown';
}
