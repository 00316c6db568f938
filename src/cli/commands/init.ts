import { type Initialised, initProject } from '../../client/init.ts';
import { SETTINGS_FILE } from '../../domain/settings.ts';
import { print, tell } from '../output.ts';

export async function initCommand({ dir }: { dir: string }): Promise<void> {
  const written = await initProject(dir);
  if (!written)
    return print(`${SETTINGS_FILE} exists already, and is left as it is.\n\nNext: tidemill doctor`);
  print(summary(written));
  for (const warning of written.warnings) tell(`Warning: ${warning}`);
  print(nextSteps(written));
}

function summary({ detected, agent, example }: Initialised): string {
  const { backlogs, ecosystems, setup, checks, copy } = detected;
  const rows = {
    agent: [agent],
    backlog: example ? [`${example} (a new example)`] : backlogs,
    setup,
    copy,
    checks,
  };
  const lines = Object.entries(rows).flatMap(([key, values]) =>
    values.map((value, index) => `  ${(index === 0 ? key : '').padEnd(9)}${value}`),
  );
  return [
    `Wrote ${SETTINGS_FILE}${ecosystems.length > 0 ? ` for ${ecosystems.join(' and ')}` : ''}:`,
    ...lines,
    '',
  ].join('\n');
}

function nextSteps({ example }: Initialised): string {
  const files = example ? `${SETTINGS_FILE} ${example}` : SETTINGS_FILE;
  return `Next, read ${SETTINGS_FILE}${example ? ` and write your stories in ${example}` : ''}. Then, in the repository's root:
  git add ${files} && git commit -m "Set up Tidemill"
  tidemill doctor
  tidemill run`;
}
