import { execa } from 'execa';
import { tmpdir } from 'node:os';
import path from 'node:path';
import which from 'which';
import type { AgentSettings } from '../domain/settings.ts';
import type { Login } from './adapter.ts';
import { adapterOf, commandOf } from './adapters/index.ts';
import { agentEnvironment } from './environment.ts';

export interface AgentInspection {
  found: boolean;
  version?: string;
  /** False when the adapter was tested against another version. */
  tested: boolean;
  login: Login;
}

const PROBE_MS = 15_000;

/** Spends no tokens. A program that no adapter knows is looked for, and never run. */
export async function inspectAgent(agent: AgentSettings, checkout = process.cwd()): Promise<AgentInspection> {
  const { testedVersion, login } = adapterOf(agent);
  const [name, ...firstArgs] = commandOf(agent);
  const program =
    name && (await which(name.includes('/') ? path.resolve(checkout, name) : name, { nothrow: true }));
  if (!program || !testedVersion)
    return { found: Boolean(program), tested: !testedVersion, login: 'unknown' };

  const env = { ...agentEnvironment(agent, checkout), PATH: process.env.PATH ?? '' };
  const probe = (args: string[]): Promise<string> => outputOf(program, [...firstArgs, ...args], env);
  const [about, status] = await Promise.all([probe(['--version']), login?.args ? probe(login.args) : '']);
  const version = /\d+\.\d+\.\d+/.exec(about)?.[0];
  return {
    found: true,
    version,
    tested: version === testedVersion,
    login: login?.read(status, env) ?? 'unknown',
  };
}

async function outputOf(program: string, args: string[], env: Record<string, string>): Promise<string> {
  const { stdout, stderr } = await execa(program, args, {
    // Away from the repository, so that the CLI loads none of its settings.
    cwd: tmpdir(),
    env,
    extendEnv: false,
    stdin: 'ignore',
    timeout: PROBE_MS,
    reject: false,
  });
  return stdout || stderr;
}
