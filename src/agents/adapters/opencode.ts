import * as z from 'zod';
import { parseJson } from '../../domain/text.ts';
import { resolveLocation } from '../../jobs/sandbox/locations.ts';
import type { Adapter } from '../adapter.ts';
import type { AgentCall } from '../call-types.ts';
import { type ToolLevel, toolLevelOf } from '../tool-level.ts';
import { converseOverAcp } from './acp.ts';
import { namesIn, pinnedSettings, PROVIDER_VARIABLES, vendorHosts } from './shared.ts';

const SETTINGS_FILES = ['opencode.json', 'opencode.jsonc'];
/** It does not ask before it writes, and its plan agent still has a shell. */
const DENIED: Record<ToolLevel, object> = {
  read: { edit: 'deny', bash: 'deny', task: 'deny' },
  run: { edit: 'deny', task: 'deny' },
  write: {},
};

export const opencode: Adapter = {
  program: 'opencode',
  testedVersion: '1.19.5',
  abilities: { enforcesReadOnly: true, resumes: true, reportsCost: true, capsCost: false },
  reopen: (session) => ['--session', session],
  configFiles: ['**/.opencode/**', ...SETTINGS_FILES, '**/AGENTS.md', '**/CLAUDE.md'],
  toolFiles: ['.opencode/{.gitignore,package.json,package-lock.json,bun.lock}', '.opencode/node_modules/**'],
  variables: () => ['OPENCODE_*', ...PROVIDER_VARIABLES],
  converse: converseOverAcp,

  needs(env) {
    const config = resolveLocation(['XDG_CONFIG_HOME', '.config', 'opencode'], env);
    const data = resolveLocation(['XDG_DATA_HOME', '.local/share', 'opencode'], env);
    return {
      hosts: [...vendorHosts(PROVIDER_VARIABLES), 'opencode.ai', 'models.opencode.ai', 'models.dev'],
      // It keeps programs in its cache.
      folders: [
        config,
        resolveLocation(['XDG_CACHE_HOME', '.cache', 'opencode'], env),
        resolveLocation(['XDG_STATE_HOME', '.local/state', 'opencode'], env),
      ],
      settings: [
        ...namesIn(config)(...SETTINGS_FILES, 'AGENTS.md', 'agents', 'skills', 'plugins'),
        env.OPENCODE_CONFIG ?? '',
      ],
      repositorySettings: SETTINGS_FILES,
      logins: namesIn(data)('auth.json'),
      sessions: [data],
    };
  },

  launch: async (call) => ({
    args: ['acp', ...call.agent.args],
    env: { OPENCODE_PERMISSION: JSON.stringify(await permissionsOf(call)) },
  }),
};

const permission = z.record(z.string(), z.unknown());

/** The base's, then the user's, then the role's. Together they override what the worktree says now. */
async function permissionsOf(call: AgentCall): Promise<object> {
  const pinned = await Promise.all(
    SETTINGS_FILES.map((file) => pinnedSettings(call, file, z.object({ permission }))),
  );
  return {
    ...Object.fromEntries(pinned.flatMap((settings) => Object.entries(settings?.permission ?? {}))),
    ...permission.safeParse(parseJson(process.env.OPENCODE_PERMISSION ?? '')).data,
    ...DENIED[toolLevelOf(call)],
  };
}
