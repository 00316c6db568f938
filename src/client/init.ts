import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { AGENT_NAMES } from '../agents/index.ts';
import { Refusal } from '../domain/refusal.ts';
import { SETTINGS_FILE } from '../domain/settings.ts';
import { messageOf } from '../domain/text.ts';
import { sandboxFault } from '../jobs/sandbox/self-test.ts';
import { findRoot } from '../repository/git/user-checkout.ts';
import { detect, type Detected } from '../settings/detect/index.ts';
import { gitFaults } from '../settings/rules/checkout.ts';
import { notARepository } from '../settings/rules/collect-faults.ts';
import {
  DEFAULT_AGENT,
  EXAMPLE_BACKLOG,
  exampleBacklogFile,
  starterSettings,
} from '../settings/starter-files.ts';
import { hasCode } from '../system/files.ts';

export interface Initialised {
  kind: 'written';
  root: string;
  detected: Detected;
  agent: string;
  /** The example backlog's file, if one was written. */
  example: string | undefined;
  /** Whether it turned the sandbox on. */
  isConfined: boolean;
  warnings: string[];
}

export type InitResult = Initialised | { kind: 'exists'; detected: Detected };

/** Writes tidemill.yaml into the repository's root, from what the repository, or the package around `dir`, shows. */
export async function initProject(dir: string): Promise<InitResult> {
  const faults = await gitFaults();
  if (faults.length > 0) throw new Refusal(...faults);
  const root = await findRoot(dir);
  if (!root) throw new Refusal(notARepository(dir));

  const detected = await detect(root, dir);
  const whyUnconfined = await reasonAgainstSandbox();
  const settings = starterSettings(detected, whyUnconfined === undefined);
  if (!(await create(root, SETTINGS_FILE, settings))) return { kind: 'exists', detected };
  const example = exampleBacklogFile(detected);
  const hasExample = detected.backlogs.length === 0 && (await create(root, example, EXAMPLE_BACKLOG));
  return {
    kind: 'written',
    root,
    detected,
    agent: detected.agents[0] ?? DEFAULT_AGENT,
    example: hasExample ? example : undefined,
    isConfined: whyUnconfined === undefined,
    warnings: [
      ...warnings(detected),
      ...(whyUnconfined ? [`The sandbox is left off. ${whyUnconfined}`] : []),
    ],
  };
}

/** Why new settings should leave the sandbox off on this machine, if they should. */
export async function reasonAgainstSandbox(): Promise<string | undefined> {
  if (process.platform !== 'linux') return 'It has been tried only on Linux: see docs/sandbox.md.';
  const fault = await sandboxFault();
  return fault && `${fault.cause} \`tidemill doctor\` has the remedy.`;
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

function warnings(detected: Detected): string[] {
  const { agents, backlogs, checks, hasTests, ciChecks, unreadCi, hookChecks, signsOff } = detected;
  const doubted = ciChecks.flatMap(({ run, doubt }) => (doubt ? `${run} (${doubt})` : []));
  return [
    agents.length === 0 &&
      `No coding agent is on PATH. Install Claude Code, or set agent to another of ${AGENT_NAMES.join(', ')}.`,
    backlogs.length > 1 && `Several files look like a backlog. Choose one in ${SETTINGS_FILE}.`,
    checks.length === 0 && `No test command was found. Add one to checks in ${SETTINGS_FILE}.`,
    checks.length > 0 && !hasTests && 'No tests were found, so no check runs any.',
    ...unreadCi.map((fault) => `No checks were taken from ${fault}`),
    doubted.length > 0 &&
      `CI has checks that may not work here, so ${SETTINGS_FILE} only suggests them: ${doubted.join('; ')}`,
    hookChecks.length > 0 &&
      `Tidemill's commits run no hooks. ${SETTINGS_FILE} suggests yours as checks: ${hookChecks.join('; ')}`,
    signsOff &&
      `Your recent commits are signed off. To sign Tidemill's off too, end commitMessage in ${SETTINGS_FILE} with "\\n\\nSigned-off-by: NAME <ADDRESS>".`,
  ].filter((warning) => warning !== false);
}
