import { SETTINGS_FILE } from '../../domain/settings.ts';
import { inline } from '../../domain/text.ts';
import { sandboxFault } from '../../jobs/sandbox/self-test.ts';
import type { SettingsReading } from '../../settings/index.ts';
import { sandboxWarnings } from '../../settings/rules/sandbox.ts';
import { commandsOutside, describeSandbox } from '../report/sandbox.ts';
import type { DiagnosisFields } from './diagnosis.ts';

export async function sandboxFindings(
  root: string,
  { settings, faults }: Pick<SettingsReading, 'settings' | 'faults'>,
): Promise<DiagnosisFields> {
  const fault = await sandboxFault();
  // A key with a fault is left out of the settings, so it may well be on in the file.
  const isOff = settings !== undefined && !settings.sandbox && faults.length === 0;
  const facts = { on: settings?.sandbox !== undefined, holds: !fault };
  const trouble = fault && `It would not work here. ${fault.cause} ${fault.remedy ?? ''}`;
  if (isOff) {
    const outlook = trouble ?? `It works here: add \`sandbox: true\` to ${SETTINGS_FILE}`;
    return { summary: `off, so agents and checks have all your rights. ${outlook}`, facts };
  }
  if (!settings?.sandbox) return { summary: trouble ?? 'the self-test passes', facts };
  const state = describeSandbox({ on: true, outside: commandsOutside(settings) });
  const meaning =
    'jobs write only to their worktrees, cannot read your files, and reach only what is allowed';
  const { read, write, network, env } = settings.sandbox;
  const added = Object.entries({ read, write, network, env }).flatMap(([key, entries]) =>
    entries.length > 0 ? `${key} ${inline(entries)}` : [],
  );
  const exceptions = added.length > 0 ? `, apart from what the settings add: ${added.join('; ')}` : '';
  return {
    summary: fault ? state : `${state}; the self-test passes: ${meaning}${exceptions}`,
    facts,
    warnings: sandboxWarnings(root, settings),
    faults: fault ? [fault] : [],
  };
}
