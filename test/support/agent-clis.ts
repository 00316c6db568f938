// The real agent CLIs, at the versions that their adapters were tested with, set up for a scripted model.
import envPaths from 'env-paths';
import { mkdtemp, rm } from 'node:fs/promises';
import path from 'node:path';
import { adapterOf } from '../../src/agents/adapters/index.ts';
import type { AgentSettings } from '../../src/domain/settings.ts';
import { writeAtomically } from '../../src/system/files.ts';
import { need } from './needs.ts';
import { installPackages } from './npm-packages.ts';

const CACHE = path.join(envPaths('tidemill', { suffix: '' }).cache, 'test-agents');
export const DUMMY_KEY = 'dummy-key-for-tests';

interface Cli {
  package: string;
  alongside?: string[];
  model?: string;
  env(url: string): Record<string, string>;
  home?(url: string): Record<string, string>;
}

const CLIS = {
  claude: {
    package: '@anthropic-ai/claude-code',
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: DUMMY_KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
    }),
  },
  codex: {
    package: '@openai/codex',
    env: () => ({ SCRIPTED_API_KEY: DUMMY_KEY }),
    home: (url) => ({
      '.codex/config.toml': `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
# Worktrees in tests lie in the temporary folder, which the sandbox would otherwise leave open.
sandbox_workspace_write = { exclude_slash_tmp = true, exclude_tmpdir_env_var = true }
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 1
`,
    }),
  },
  gemini: {
    package: '@google/gemini-cli',
    model: 'gemini-2.5-pro',
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: DUMMY_KEY }),
    home: () => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, maxAttempts: 2 },
      }),
    }),
  },
  opencode: {
    package: 'opencode-ai',
    model: 'anthropic/claude-sonnet-4-6',
    env: () => ({
      ANTHROPIC_API_KEY: DUMMY_KEY,
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
    }),
    home: (url) => ({
      '.config/opencode/opencode.json': JSON.stringify({
        provider: { anthropic: { options: { baseURL: `${url}/v1` } } },
      }),
    }),
  },
  pi: {
    package: '@earendil-works/pi-coding-agent',
    alongside: ['node@22.23.3'],
    model: 'anthropic/claude-sonnet-4-6',
    env: () => ({ ANTHROPIC_API_KEY: DUMMY_KEY, PI_OFFLINE: '1', PI_TELEMETRY: '0' }),
    home: (url) => ({
      '.pi/agent/models.json': JSON.stringify({ providers: { anthropic: { baseUrl: url } } }),
      '.pi/agent/settings.json': JSON.stringify({ retry: { maxRetries: 1, baseDelayMs: 10 } }),
    }),
  },
} satisfies Record<string, Cli>;

export type CliName = keyof typeof CLIS;

export interface PreparedCli {
  agent: AgentSettings;
  /** All that it needs, with PATH and a HOME of its own. */
  env: Record<string, string>;
  remove(): Promise<void>;
}

export async function prepareCli(name: CliName, modelUrl: string): Promise<PreparedCli> {
  // Codex runs commands in a sandbox of its own, which takes user namespaces.
  if (name === 'codex' && process.platform === 'linux') need('unshare');
  const cli: Cli = CLIS[name];
  const agent = { use: name, model: cli.model, args: [], env: [] };
  const programs = await install(name, adapterOf(agent).testedVersion!);
  // Not in the temporary folder, where Codex refuses to keep its helper programs.
  const home = await mkdtemp(path.join(CACHE, 'home-'));
  for (const [file, content] of Object.entries(cli.home?.(modelUrl) ?? {}))
    await writeAtomically(path.join(home, file), content);
  return {
    agent,
    env: {
      ...cli.env(modelUrl),
      HOME: home,
      PATH: `${programs}${path.delimiter}${process.env.PATH}`,
      // The scripted model refuses to be a proxy, so whatever a CLI sends elsewhere goes nowhere.
      HTTPS_PROXY: modelUrl,
      NO_PROXY: '127.0.0.1',
    },
    remove: () => rm(home, { recursive: true, force: true, maxRetries: 3 }),
  };
}

function install(name: CliName, version: string): Promise<string> {
  const { package: main, alongside = [] }: Cli = CLIS[name];
  return installPackages(`test-agents/${name}-${version}`, [`${main}@${version}`, ...alongside]);
}
