import type * as EnvConfig from '@temporalio/envconfig';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import path from 'node:path';
import { Refusal } from '../domain/refusal.ts';
import { messageOf } from '../domain/text.ts';
import { declareSecrets } from '../jobs/secrets.ts';

export interface Cluster {
  address: string;
  namespace: string;
  options: EnvConfig.ClientConnectConfig['connectionOptions'];
}

/** The existing cluster that Temporal's standard variables or profiles name, if they give an address. */
export function selectedCluster(): Cluster | undefined {
  if (!mayBeConfigured()) return undefined;
  const { connectionOptions: options, namespace } = loadConfig();
  // A key that was read from a file may still have its line break. One from a profile is in no variable.
  if (typeof options.apiKey === 'string') {
    options.apiKey = options.apiKey.trim();
    declareSecrets([options.apiKey]);
  }
  return options.address
    ? { address: options.address, namespace: namespace || 'default', options }
    : undefined;
}

/** Spares `status` the time that the library takes to load. */
function mayBeConfigured(): boolean {
  const { TEMPORAL_ADDRESS, TEMPORAL_PROFILE, TEMPORAL_CONFIG_FILE, XDG_CONFIG_HOME } = process.env;
  if (TEMPORAL_ADDRESS || TEMPORAL_PROFILE || TEMPORAL_CONFIG_FILE) return true;
  const folder =
    process.platform === 'darwin'
      ? path.join(homedir(), 'Library', 'Application Support')
      : XDG_CONFIG_HOME || path.join(homedir(), '.config');
  return existsSync(path.join(folder, 'temporalio', 'temporal.toml'));
}

function loadConfig(): EnvConfig.ClientConnectConfig {
  const library = createRequire(import.meta.url)('@temporalio/envconfig') as typeof EnvConfig;
  // CI systems set a variable that has no value to the empty string.
  const variables = Object.entries(process.env).filter((entry): entry is [string, string] =>
    Boolean(entry[1]),
  );
  try {
    return library.loadClientConnectConfig({ overrideEnvVars: Object.fromEntries(variables) });
  } catch (error) {
    throw new Refusal({
      cause: `Temporal's connection settings cannot be read: ${messageOf(error)}`,
      remedy: 'Check the TEMPORAL_* variables and temporal.toml.',
    });
  }
}
