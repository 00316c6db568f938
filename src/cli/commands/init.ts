import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { AGENT_NAMES } from '../../agents/index.ts';
import { Refusal } from '../../domain/refusal.ts';
import { messageOf } from '../../domain/text.ts';
import { findRoot } from '../../git/checkout.ts';
import { hasCode } from '../../home/files.ts';
import { gitFaults } from '../../rules/checkout.ts';
import { notARepository } from '../../rules/faults.ts';
import { detect, type Detected } from '../../settings/detect/index.ts';
import { SETTINGS_FILE } from '../../settings/file.ts';
import {
  DEFAULT_AGENT,
  EXAMPLE_BACKLOG,
  EXAMPLE_BACKLOG_FILE,
  starterSettings,
} from '../../settings/starter.ts';
import { print, tell } from '../output.ts';

export async function init({ dir }: { dir: string }): Promise<number> {
  const faults = await gitFaults();
  if (faults.length > 0) throw new Refusal(...faults);
  const root = await findRoot(dir);
  if (!root) throw new Refusal(notARepository(dir));

  const detected = await detect(root);
  if (!(await create(root, SETTINGS_FILE, starterSettings(detected)))) {
    print(`${SETTINGS_FILE} exists already, and is left as it is.\n\nNext: tidemill doctor`);
    return 0;
  }
  const example =
    detected.backlogs.length === 0 && (await create(root, EXAMPLE_BACKLOG_FILE, EXAMPLE_BACKLOG));
  print(summary(detected, example));
  for (const warning of warnings(detected)) tell(`Warning: ${warning}`);
  print(nextSteps(example));
  return 0;
}

/** False if something has that name already. */
async function create(root: string, name: string, content: string): Promise<boolean> {
  try {
    await writeFile(path.join(root, name), content, { flag: 'wx' });
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    const remedy = 'Make the folder writable, and run `tidemill init` again.';
    throw new Refusal({ file: name, cause: `It cannot be written: ${messageOf(error)}`, remedy });
  }
}

function summary({ agents, backlogs, ecosystems, setup, checks, copy }: Detected, example: boolean): string {
  const rows = {
    agent: [agents[0] ?? DEFAULT_AGENT],
    backlog: example ? [`${EXAMPLE_BACKLOG_FILE} (a new example)`] : backlogs,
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

function warnings({ agents, backlogs, checks, hasTests, hookChecks }: Detected): string[] {
  return [
    agents.length === 0 &&
      `No coding agent is on PATH. Install Claude Code, or set agent to another of ${AGENT_NAMES.join(', ')}.`,
    backlogs.length > 1 && `Several files look like a backlog. Choose one in ${SETTINGS_FILE}.`,
    checks.length === 0 && `No test command was found. Add one to checks in ${SETTINGS_FILE}.`,
    checks.length > 0 && !hasTests && 'No tests were found, so the check only compiles.',
    hookChecks.length > 0 &&
      `Tidemill's commits run no hooks. ${SETTINGS_FILE} suggests yours as checks: ${hookChecks.join('; ')}`,
  ].filter((warning) => warning !== false);
}

function nextSteps(example: boolean): string {
  const files = example ? `${SETTINGS_FILE} ${EXAMPLE_BACKLOG_FILE}` : SETTINGS_FILE;
  return `Next, read ${SETTINGS_FILE}${example ? ` and write your stories in ${EXAMPLE_BACKLOG_FILE}` : ''}. Then, in the repository's root:
  git add ${files} && git commit -m "Set up Tidemill"
  tidemill doctor
  tidemill run`;
}
