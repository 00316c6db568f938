import path from 'node:path';
import { type Initialised, initProject } from '../../client/init.ts';
import { SETTINGS_FILE } from '../../domain/settings.ts';
import { print, tell } from '../output.ts';

export async function initCommand({ dir }: { dir: string }): Promise<void> {
  const result = await initProject(dir);
  if (result.kind === 'exists') return print(alreadyThere(result.detected));
  print(summary(result));
  for (const warning of result.warnings) tell(`Warning: ${warning}`);
  print(nextSteps(result));
}

function alreadyThere(detected: Initialised['detected']): string {
  const { folder, backlogs } = detected;
  const forPackage = [
    `It is in the repository's root, and serves every package. For ${folder}, it needs:`,
    ...table({ backlog: backlogs, ...commandRows(detected) }),
  ];
  return [
    `${SETTINGS_FILE} exists already, and is left as it is.`,
    ...(folder === '.' ? [] : forPackage),
    '\nNext: tidemill doctor',
  ].join('\n');
}

function summary({ root, detected, agent, example, isConfined }: Initialised): string {
  const { folder, backlogs, ecosystems } = detected;
  const [file, place] =
    folder === '.' ? [SETTINGS_FILE, ''] : [path.join(root, SETTINGS_FILE), ` in ${folder}`];
  const backlog = example ? [`${example} (a new example)`] : backlogs;
  return [
    `Wrote ${file}${ecosystems.length > 0 ? ` for ${ecosystems.join(' and ')}${place}` : ''}:`,
    ...table({ agent: [agent], backlog, ...commandRows(detected), sandbox: [isConfined ? 'on' : 'off'] }),
    '',
  ].join('\n');
}

function commandRows({
  setup,
  copy,
  checks,
  ciChecks,
  formatters,
}: Initialised['detected']): Record<string, string[]> {
  const fromCi = ciChecks.flatMap(({ run, source, doubt }) => (doubt ? [] : `${run}  (from ${source})`));
  return { setup, copy, checks: [...fromCi, ...checks], format: formatters.map(({ run }) => run) };
}

function table(rows: Record<string, string[]>): string[] {
  return Object.entries(rows).flatMap(([key, values]) =>
    values.map((value, index) => `  ${(index === 0 ? key : '').padEnd(9)}${value}`),
  );
}

function nextSteps({ example }: Initialised): string {
  const files = example ? `${SETTINGS_FILE} ${example}` : SETTINGS_FILE;
  return `Next, read ${SETTINGS_FILE}${example ? ` and write your stories in ${example}` : ''}. Then, in the repository's root:
  git add ${files} && git commit -m "Set up Tidemill"
  tidemill doctor
  tidemill run`;
}
