import { type Settings, SETTINGS_FILE } from '../../domain/settings.ts';
import { sandboxFault } from '../../jobs/sandbox/self-test.ts';
import { sandboxWarnings } from '../../settings/rules/sandbox.ts';
import { commandsOutside, describeSandbox } from '../report/sandbox.ts';
import type { DiagnosisFields } from './diagnosis.ts';

export async function sandboxFindings(
  root: string,
  settings: Settings | undefined,
): Promise<DiagnosisFields> {
  const fault = await sandboxFault();
  const facts = { on: settings?.sandbox !== undefined, holds: !fault };
  if (!settings?.sandbox) {
    const outlook = fault
      ? `It would not work here. ${fault.cause} ${fault.remedy ?? ''}`
      : `It works here: add \`sandbox: true\` to ${SETTINGS_FILE}`;
    return { summary: `off, so agents and checks have all your rights. ${outlook}`, facts };
  }
  const state = describeSandbox({ on: true, outside: commandsOutside(settings) }).replace('Sandbox: ', '');
  const meaning =
    'jobs write only to their worktrees, cannot read your files, and reach only what is allowed';
  return {
    summary: fault ? state : `${state}; the self-test passes: ${meaning}`,
    facts,
    warnings: sandboxWarnings(root, settings),
    faults: fault ? [fault] : [],
  };
}
