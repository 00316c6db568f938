// What an agent's call declares to the sandbox.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Address } from '../domain/sandbox.ts';
import { addressesIn } from '../jobs/sandbox/addresses.ts';
import { programsIn } from '../jobs/sandbox/toolchains.ts';
import type { JobAccess } from '../jobs/sandbox/types.ts';
import { withoutTokens } from '../jobs/secrets.ts';
import { isFile, readTextSync } from '../system/files.ts';
import type { CliNeeds, CommandLine } from './adapter.ts';
import { adapterOf, commandOf } from './adapters/index.ts';
import { vendorHosts } from './adapters/shared.ts';
import type { AgentCall } from './call-types.ts';
import { grantedTo } from './environment.ts';
import { sessionFoldersOf } from './kept-sessions.ts';

/** How the CLIs' settings and arguments name a provider's address. */
const BASE_URL = /(?:base_?url|api_?(?:base|url)|endpoint)["']?\s*[=:\s]\s*["']?https?:\S+/gi;
const SETTINGS_FILE = /^\/.*\.(jsonc?|toml|ya?ml)$/;

export async function accessOf(call: AgentCall, launch: CommandLine, program: string): Promise<JobAccess> {
  const { agent, access } = call;
  const granted = withoutTokens(grantedTo(agent, process.env), call.settings.serviceTokens);
  const needs = adapterOf(agent).needs?.(process.env) ?? needsOfAnyProgram(granted);
  const settings = Object.fromEntries(
    needs.settings.filter(isFile).map((file) => [file, readTextSync(file)]),
  );
  const pinned = await Promise.all((needs.repositorySettings ?? []).map((file) => call.readPinned(file)));
  const words = [...commandOf(agent).slice(1), ...agent.args];
  const configured = [
    words.join(' '),
    ...words.filter((word) => SETTINGS_FILE.test(word) && isFile(word)).map(readTextSync),
    ...Object.values(settings),
    ...pinned.map((content) => content?.toString() ?? ''),
  ];
  return {
    ...access,
    read: [
      ...access.read,
      ...Object.keys(launch.files ?? {}),
      ...needs.settings.filter((file) => existsSync(file) && !(file in settings)),
      // Such as a cloud's credentials, or a company's certificates.
      ...Object.values({ ...granted, ...needs.variables }).filter(
        (value) => path.isAbsolute(value) && isFile(value),
      ),
      ...(launch.isReadOnly ? [call.cwd] : []),
    ],
    results: launch.folders,
    registries: true,
    agent: {
      programs: [
        program,
        ...words.filter((word) => path.isAbsolute(word)),
        ...(needs.commands ?? []).flatMap(programsIn),
      ],
      provider: [...needs.hosts.map((host) => ({ host, port: 443 })), ...addressesGiven(granted, configured)],
      folders: needs.folders,
      copies: { ...settings, ...needs.copies },
      logins: needs.logins,
      sessions: sessionFoldersOf(call, needs.sessions),
    },
  };
}

function needsOfAnyProgram(granted: Record<string, string>): CliNeeds {
  return { hosts: vendorHosts(Object.keys(granted)), folders: [], settings: [], logins: [], sessions: [] };
}

function addressesGiven(granted: Record<string, string>, settings: string[]): Address[] {
  const inVariables = Object.entries(granted).flatMap(([name, value]) =>
    /PROXY/i.test(name) || !/^https?:/i.test(value) ? [] : value,
  );
  const text = [...settings, ...Object.values(granted)].join('\n').replace(/^\s*(#|\/\/).*/gm, '');
  return [...inVariables, ...(text.match(BASE_URL) ?? [])].flatMap((each) => addressesIn(each).slice(0, 1));
}
