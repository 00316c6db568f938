import { existsSync } from 'node:fs';
import path from 'node:path';
import { type Fault, Refusal } from '../domain/refusal.ts';
import type { AgentSettings, Settings } from '../domain/settings.ts';
import { conflictsIn } from './conflicts.ts';
import { type KeyPath, parseSettingsDocument } from './document.ts';
import { readSettingsText, SETTINGS_FILE } from './file.ts';
import { type Problem, problemsOf } from './problems.ts';
import { resolveSettings } from './resolve.ts';
import { settingsSchema, type WrittenSettings } from './schema.ts';
import { isMapping } from './values.ts';

export interface SettingsReading {
  /** Where there are faults, what is left without the faulty keys: good only for finding more faults. */
  settings?: Settings;
  faults: Fault[];
  /** The file and line of a key. */
  placeOf: (...path: KeyPath) => Pick<Fault, 'file' | 'line'>;
}

/** The command line's overrides, which settings that default to them follow. */
export type Overrides = Partial<Pick<Settings, 'concurrency'>>;

export async function readSettings(root: string, overrides: Overrides = {}): Promise<SettingsReading> {
  try {
    const text = await readSettingsText(root);
    if (text === undefined) throw new Refusal(noSettings(root));
    return parseSettings(text, overrides);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { faults: error.faults, placeOf: () => ({}) };
  }
}

/** Every agent that the settings name, once each. */
export function agentsOf(settings: Settings): AgentSettings[] {
  return [...new Map(agentSeats(settings).map(({ agent }) => [JSON.stringify(agent), agent])).values()];
}

/** Every place where the settings name an agent. */
export function agentSeats(settings: Settings): { key: KeyPath; agent: AgentSettings }[] {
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
  const { data, lineOf } = parseSettingsDocument(text);
  const placeOf: SettingsReading['placeOf'] = (...key) => ({ file: SETTINGS_FILE, line: lineOf(key) });
  const parsed = settingsSchema.safeParse(data);
  const problems = parsed.success ? [] : problemsOf(parsed.error.issues, data);
  const written = parsed.data ?? soundPart(data, problems);
  const faults = [...problems, ...(written ? conflictsIn(written) : [])]
    .map(({ path: key, ...fault }) => ({ ...placeOf(...key), ...fault }))
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  const settings = written && resolveSettings({ ...written, ...(concurrency && { concurrency }) });
  return { settings, faults, placeOf };
}

/** The settings without their faulty keys, so that one typo does not hide every other fault. */
function soundPart(data: unknown, problems: Problem[]): WrittenSettings | undefined {
  if (!isMapping(data)) return undefined;
  const faulty = new Set(problems.map(({ path: [key] }) => key));
  const sound = Object.fromEntries(Object.entries(data).filter(([key]) => !faulty.has(key)));
  return settingsSchema.safeParse({ checks: 'true', ...sound }).data;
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
