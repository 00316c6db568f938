import type {
  AgentSettings,
  Check,
  Notifier,
  PanelSettings,
  Price,
  Settings,
  TrackerSettings,
} from '../domain/settings.ts';
import { FORGE_TOKEN_VARIABLES, LINEAR_TOKEN_VARIABLE } from '../forges/tokens.ts';
import type { WrittenTracker } from './forge-schema.ts';
import { WEBHOOK, type WrittenSettings } from './schema.ts';

type WrittenAgent = Partial<AgentSettings>;

export interface WrittenPanel {
  panel: WrittenAgent[];
  join?: 'all' | 'majority' | number;
  confirm?: WrittenAgent;
}

const PLAIN_COMMAND: AgentSettings = { use: 'command', args: [], env: [] };

/** Fills in the settings whose defaults come from other settings. */
export function resolveSettings({ $schema, ...written }: WrittenSettings): Settings {
  const agent = { ...PLAIN_COMMAND, ...written.agent };
  const checkOf = (check: Pick<Check, 'run'> & Partial<Check>): Check => ({
    paths: [],
    timeout: written.timeouts.check,
    retries: 1,
    exclusive: false,
    artefacts: [],
    ...check,
  });
  return {
    ...written,
    agent,
    roles: mapValues(written.roles, (panel) => panelOf(panel, agent)),
    stronger: written.stronger && agentOf(written.stronger, agent),
    fallback: written.fallback && agentOf(written.fallback, agent),
    stages: written.stages.map(({ agent: panel = { panel: [agent] }, ...stage }) => ({
      ...stage,
      panel: panelOf(panel, agent),
    })),
    prices: mapValues(written.prices, priceOf),
    checks: written.checks.map(checkOf),
    waveChecks: written.waveChecks.map(checkOf),
    hooks: mapValues(written.hooks, (hooks) =>
      hooks.map((hook) => ({ timeout: written.timeouts.hook, ...hook })),
    ),
    checkConcurrency: written.checkConcurrency ?? written.concurrency,
    notify: written.notify.map(notifierOf),
    tracker: written.tracker && trackerOf(written.tracker),
    serviceTokens: (written.tracker ?? written.pullRequests) && [
      ...FORGE_TOKEN_VARIABLES,
      LINEAR_TOKEN_VARIABLE,
      ...(written.tracker?.env ?? []),
    ],
  };
}

/** An agent that names no program is the main one, with changes. */
function agentOf(written: WrittenAgent, main: AgentSettings): AgentSettings {
  return { ...(written.use || written.command ? PLAIN_COMMAND : main), ...written };
}

function panelOf({ panel, join = 'all', confirm }: WrittenPanel, main: AgentSettings): PanelSettings {
  const votes = { all: panel.length, majority: Math.floor(panel.length / 2) + 1 };
  return {
    members: panel.map((member) => agentOf(member, main)),
    quorum: typeof join === 'number' ? join : votes[join],
    confirm: confirm && agentOf(confirm, main),
  };
}

function priceOf(price: Pick<Price, 'input' | 'output'> & Partial<Price>): Price {
  return { cacheRead: price.input / 10, cacheWrite: price.input, ...price };
}

function notifierOf(written: WrittenSettings['notify'][number]): Notifier {
  if (typeof written === 'string') {
    return notifierOf(WEBHOOK.test(written) ? { webhook: written } : { command: written });
  }
  if ('command' in written) return { kind: 'command', run: written.command };
  const hostOrVariable = (written.webhook.split('/')[2] ?? written.webhook).toLowerCase();
  const guess = (['slack', 'ntfy'] as const).find((service) => hostOrVariable.includes(service));
  return { kind: 'webhook', url: written.webhook, format: written.format ?? guess ?? 'json' };
}

function trackerOf({ use, command, team = '', url, env, ...common }: WrittenTracker): TrackerSettings {
  if (command) return { ...common, use: 'command', command, env };
  return use === 'linear' ? { ...common, use, team, url } : { ...common, use: 'forge' };
}

function mapValues<From extends object, To>(
  record: From,
  change: (value: NonNullable<From[keyof From]>) => To,
): { [Key in keyof From]: To } {
  const entries = Object.entries(record) as [string, NonNullable<From[keyof From]>][];
  return Object.fromEntries(entries.map(([key, value]) => [key, change(value)])) as {
    [Key in keyof From]: To;
  };
}
