import path from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../domain/text.ts';
import type { Adapter, CliNeeds, Login } from '../adapter.ts';
import type { AgentCall } from '../call-types.ts';
import { replySchema } from '../reply-schema.ts';
import { type ToolLevel, toolLevelOf } from '../tool-level.ts';
import { followClaude } from './claude-events.ts';
import { inHome, namesIn, option, pinnedSettings, sessionIdOf, userSettings, vendorHosts } from './shared.ts';

/** A rule that denies or asks wins over `--allowedTools`. */
const TOOLS: Record<ToolLevel, string[]> = {
  read: ['--permission-mode', 'dontAsk', '--tools', 'Read,Grep,Glob'],
  run: ['--permission-mode', 'dontAsk', '--allowedTools', 'Bash', '--tools', 'Read,Grep,Glob,Bash'],
  write: [
    '--permission-mode',
    'acceptEdits',
    '--allowedTools',
    'Bash',
    '--tools',
    'Read,Grep,Glob,Edit,Write,Bash',
  ],
};
/** In the sandbox, its own guard on paths would only refuse whole commands. The list serves if a policy forbids the mode. */
const CONFINED_WRITER = [
  ...['--permission-mode', 'bypassPermissions', '--allowedTools', 'Bash,Edit,Write'],
  ...['--tools', 'Read,Grep,Glob,Edit,Write,Bash'],
];
/** Claude refuses a cap of nothing. */
const SMALLEST_CAP = 0.0001;

const CLOUD_VARIABLES = {
  CLAUDE_CODE_USE_BEDROCK: ['AWS_*'],
  CLAUDE_CODE_USE_VERTEX: ['GOOGLE_*', 'GCLOUD_PROJECT', 'CLOUDSDK_*', 'CLOUD_ML_REGION', 'VERTEX_*'],
  CLAUDE_CODE_USE_FOUNDRY: ['AZURE_*'],
};

export const claude: Adapter = {
  program: 'claude',
  testedVersion: '2.1.358',
  abilities: { enforcesReadOnly: true, resumes: true, reportsCost: true, capsCost: true },
  reopen: (session) => ['--resume', session],
  configFiles: ['**/.claude/**', '**/CLAUDE.md', '**/CLAUDE.local.md', '**/AGENTS.md', '.mcp.json'],
  toolFiles: ['.claude/settings.local.json', '.claude/*.lock'],
  limitsTurns: true,
  login: { args: ['auth', 'status'], read: loginOf },
  converse: followClaude,
  needs: needsOf,

  variables: (env) => [
    ...['ANTHROPIC_*', 'CLAUDE_*', 'API_TIMEOUT_MS', 'MAX_THINKING_TOKENS'],
    ...['DISABLE_AUTOUPDATER', 'DISABLE_ERROR_REPORTING', 'DISABLE_PROMPT_CACHING', 'DISABLE_TELEMETRY'],
    ...cloudVariables(env),
  ],

  async launch(call) {
    const { agent, allowance, session } = call;
    const cap = allowance.usd === undefined ? undefined : Math.max(allowance.usd, SMALLEST_CAP);
    const instructions = await agentsFileOf(call);
    const instructionsFile = path.join(call.folder, 'instructions.md');
    return {
      args: [
        ...['--print', '--output-format', 'stream-json', '--verbose', '--include-partial-messages'],
        ...(call.writes && call.settings.sandbox ? CONFINED_WRITER : TOOLS[toolLevelOf(call)]),
        // The worktree's own settings could hold hooks that a story planted.
        ...['--setting-sources', 'user', '--strict-mcp-config', '--settings', await pinnedPermissions(call)],
        // That also shuts out CLAUDE.md, which comes back as an added folder's.
        ...['--add-dir', call.cwd],
        ...(instructions ? ['--append-system-prompt-file', instructionsFile] : []),
        ...['--json-schema', JSON.stringify(replySchema(call.shape))],
        ...(session ? ['--resume', session.id] : ['--session-id', sessionIdOf(call)]),
        ...option('--model', agent.model),
        ...option('--effort', agent.effort),
        ...option('--max-turns', agent.maxTurns),
        ...option('--max-budget-usd', cap),
        ...agent.args,
      ],
      files: instructions ? { [instructionsFile]: instructions } : {},
      env: {
        // Tidemill waits out an outage itself, once for all stories.
        CLAUDE_CODE_MAX_RETRIES: process.env.CLAUDE_CODE_MAX_RETRIES ?? '2',
        CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1',
        CLAUDE_CODE_NO_MODEL_FALLBACK: '1',
        CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
        CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
        // The first lets root have that mode. The sandbox would refuse the other traffic, and report that.
        ...(call.settings.sandbox && { IS_SANDBOX: '1', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' }),
      },
    };
  },
};

const hook = z.object({ command: z.string().catch('') });
const ownSettings = z.object({
  env: z.record(z.string(), z.coerce.string()).catch({}),
  apiKeyHelper: z.string().catch(''),
  hooks: z.record(z.string(), z.array(z.object({ hooks: z.array(hook).catch([]) })).catch([])).catch({}),
});

function configFolder(env: NodeJS.ProcessEnv): string {
  return env.CLAUDE_CONFIG_DIR ?? inHome(env, '.claude');
}

function readOwnSettings(env: NodeJS.ProcessEnv): z.output<typeof ownSettings> | undefined {
  return userSettings(path.join(configFolder(env), 'settings.json'), parseJson, ownSettings);
}

function needsOf(env: NodeJS.ProcessEnv): CliNeeds {
  const inConfig = namesIn(configFolder(env));
  const own = readOwnSettings(env);
  const hooks = Object.values(own?.hooks ?? {})
    .flat()
    .flatMap((group) => group.hooks);
  const state = path.join(env.CLAUDE_CONFIG_DIR ?? inHome(env), '.claude.json');
  // It has the account, but also the history of the user's projects and the keys of their MCP servers.
  const { projects, mcpServers, ...account } = userSettings(state, parseJson, z.looseObject({})) ?? {};
  return {
    hosts: [...vendorHosts(['ANTHROPIC_']), ...cloudHosts({ ...env, ...own?.env })],
    folders: [configFolder(env)],
    settings: inConfig(
      'settings.json',
      'CLAUDE.md',
      'rules',
      'agents',
      'commands',
      'skills',
      'hooks',
      'plugins',
    ),
    variables: own?.env,
    copies: { [state]: JSON.stringify(account) },
    // Claude goes on without a hook that it cannot find, though that may be the user's guard.
    commands: [own?.apiKeyHelper ?? '', ...hooks.map(({ command }) => command)],
    logins: inConfig('.credentials.json'),
    sessions: inConfig('projects'),
  };
}

function cloudHosts(env: NodeJS.ProcessEnv): string[] {
  const region = env.AWS_REGION ?? 'us-east-1';
  const bedrock = ['bedrock', 'bedrock-runtime', 'sts', 'portal.sso'].map(
    (name) => `${name}.${region}.amazonaws.com`,
  );
  return [
    ...(env.CLAUDE_CODE_USE_BEDROCK ? bedrock : []),
    ...(env.CLAUDE_CODE_USE_VERTEX ? vendorHosts(['GOOGLE_']) : []),
    ...(env.ANTHROPIC_FOUNDRY_RESOURCE ? [`${env.ANTHROPIC_FOUNDRY_RESOURCE}.services.ai.azure.com`] : []),
  ];
}

/** A cloud is selected in the environment or in the user's settings. Its credentials are in the environment either way. */
function cloudVariables(env: NodeJS.ProcessEnv): string[] {
  const selected = { ...env, ...readOwnSettings(env)?.env };
  return Object.entries(CLOUD_VARIABLES).flatMap(([name, variables]) => (selected[name] ? variables : []));
}

/** Claude falls back on AGENTS.md, but not in an added folder. */
async function agentsFileOf(call: AgentCall): Promise<string | undefined> {
  const [agents, ...own] = await Promise.all(
    ['AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md'].map((file) => call.readPinned(file)),
  );
  return agents && !own.some(Boolean) ? `The repository's AGENTS.md:\n\n${agents.toString()}` : undefined;
}

const rules = z.array(z.string()).catch([]);
const restrictions = z.object({ permissions: z.object({ deny: rules, ask: rules }) });

/** The part of the repository's settings that can only forbid. */
async function pinnedPermissions(call: AgentCall): Promise<string> {
  const pinned = await pinnedSettings(call, '.claude/settings.json', restrictions);
  const { deny = [], ask = [] } = pinned?.permissions ?? {};
  // Only in the repository's own file does a leading slash mean its root. Two mean the file system's.
  const anchor = (rule: string): string =>
    rule.replace(/^(Read|Edit|Write|Glob|Grep)\(\/(?!\/)/, (_, tool: string) => `${tool}(/${call.cwd}/`);
  return JSON.stringify({ permissions: { deny: deny.map(anchor), ask: ask.map(anchor) } });
}

const authStatus = z.object({
  loggedIn: z.boolean(),
  authMethod: z.string(),
  apiProvider: z.string(),
  apiKeySource: z.string().nullish(),
});

function loginOf(output: string, env: NodeJS.ProcessEnv): Login {
  const status = authStatus.safeParse(parseJson(output)).data;
  if (!status) return 'unknown';
  if (status.apiProvider !== 'firstParty') return 'gateway';
  if (!status.loggedIn) return 'none';
  if (env.ANTHROPIC_BASE_URL || env.ANTHROPIC_AUTH_TOKEN) return 'gateway';
  return status.apiKeySource || status.authMethod.startsWith('api_key') ? 'api-key' : 'subscription';
}
