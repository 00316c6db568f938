import { existsSync } from 'node:fs';
import path from 'node:path';
import { type Fault, Refusal } from '../domain/refusal.ts';
import { type AgentSettings, DEFAULT_WAVE_SIZE, type Settings, SETTINGS_FILE } from '../domain/settings.ts';
import { declareSecretVariables } from '../jobs/secrets.ts';
import { conflictsIn } from './conflicts.ts';
import { type KeyPath, parseSettingsDocument } from './document.ts';
import { readSettingsText } from './file.ts';
import { resolveSettings } from './resolve.ts';
import { type Problem, problemsOf } from './schema-errors.ts';
import { settingsSchema, type WrittenSettings } from './schema.ts';
import { DEFAULT_AGENT } from './starter-files.ts';
import { isMapping } from './values.ts';

export interface SettingsReading {
  /** Where there are faults, what is left without the faulty keys: good only for finding more faults. */
  settings?: Settings;
  /** Where the backlog and the branches are. It holds the valid ones of these keys, even if others are faulty. */
  basics: Pick<
    Settings,
    'backlog' | 'format' | 'order' | 'waveSize' | 'base' | 'branch' | 'forge' | 'tracker' | 'pullRequests'
  >;
  faults: (Fault & { key?: PropertyKey })[];
  /** The file and line of a key. */
  placeOf: (...path: KeyPath) => Pick<Fault, 'file' | 'line'>;
}

/** The command line's overrides, which settings that default to them follow. */
export type Overrides = Partial<Pick<Settings, 'concurrency'>>;

const NO_BASICS = { waveSize: DEFAULT_WAVE_SIZE };

export async function readSettings(root: string, overrides: Overrides = {}): Promise<SettingsReading> {
  try {
    const text = await readSettingsText(root);
    if (text === undefined) throw new Refusal(noSettings(root));
    return parseSettings(text, overrides);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { basics: NO_BASICS, faults: error.faults, placeOf: () => ({}) };
  }
}

/** Every agent that the settings name, once each. */
export function agentsOf(settings: Settings): AgentSettings[] {
  return [...new Map(agentEntries(settings).map(({ agent }) => [JSON.stringify(agent), agent])).values()];
}

/** Every place where the settings name an agent. */
export function agentEntries(settings: Settings): { key: KeyPath; agent: AgentSettings }[] {
  const panels = [
    ...Object.entries(settings.roles).map(([role, panel]) => ({ key: ['roles', role], panel })),
    ...settings.stages.map(({ panel }, index) => ({ key: ['stages', index], panel })),
  ];
  return [
    ...(['agent', 'stronger', 'fallback'] as const).map((key) => ({ key: [key], agent: settings[key] })),
    ...panels.flatMap(({ key, panel }) => [...panel.members, panel.confirm].map((agent) => ({ key, agent }))),
  ].flatMap(({ key, agent }) => (agent ? [{ key, agent }] : []));
}

function parseSettings(text: string, { concurrency }: Overrides): SettingsReading {
  const { data: document, lineOf } = parseSettingsDocument(text);
  const data = withBareSectionsOn(document);
  const placeOf: SettingsReading['placeOf'] = (...key) => ({ file: SETTINGS_FILE, line: lineOf(key) });
  // Compiling a parser takes zod longer than reading one file without it.
  const parsed = settingsSchema.safeParse(data, { jitless: true });
  const problems = parsed.success ? [] : problemsOf(parsed.error.issues, data);
  const written = parsed.data ?? validPart(data, problems);
  const faults = [...problems, ...(written ? conflictsIn(written) : [])]
    .map(({ path: key, ...fault }) => ({ ...placeOf(...key), ...fault, key: key[0] }))
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  const settings = written && resolveSettings({ ...written, ...(concurrency && { concurrency }) });
  declareSecretVariables(settings?.serviceTokens);
  const rest = settings ? undefined : validPart(data, problems, { agent: DEFAULT_AGENT });
  const basics = settings ?? (rest ? resolveSettings(rest) : NO_BASICS);
  return { settings, basics, faults, placeOf };
}

/** Any other key with nothing after it counts as not set. Here, deleting the last entry would turn a whole feature off. */
function withBareSectionsOn(data: unknown): unknown {
  if (!isMapping(data)) return data;
  const bare = ['sandbox', 'tracker', 'pullRequests'].filter((key) => data[key] === null);
  return { ...data, ...Object.fromEntries(bare.map((key) => [key, {}])) };
}

/** The settings without their faulty keys, so that one typo does not hide every other fault. */
function validPart(data: unknown, problems: Problem[], placeholders = {}): WrittenSettings | undefined {
  if (!isMapping(data)) return undefined;
  const faulty = new Set(problems.map(({ path: [key] }) => key));
  const valid = Object.fromEntries(Object.entries(data).filter(([key]) => !faulty.has(key)));
  return settingsSchema.safeParse({ checks: 'true', ...placeholders, ...valid }).data;
}

function noSettings(root: string): Fault {
  const misnamed = ['tidemill.yml', '.tidemill.yaml', '.tidemill.yml', 'tidemill.json'].find((name) =>
    existsSync(path.join(root, name)),
  );
  const rename = misnamed ? `Rename ${misnamed} to ${SETTINGS_FILE}, or run` : 'Run';
  return {
    cause: `There is no ${SETTINGS_FILE} in ${root}.`,
    remedy: `${rename} \`tidemill init\` to write one.`,
  };
}
