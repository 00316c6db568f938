import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { createDemoProject, type DemoProject } from '../../client/demo.ts';
import { shellWord } from '../../client/report/format-values.ts';
import { getStatus } from '../../client/status.ts';
import type { Ask } from '../../domain/run-view.ts';
import { offlinePage } from '../../web/document.ts';
import { print, tell } from '../output.ts';
import { isInteractive } from '../prompt.ts';
import { approveCommand, rejectCommand } from './asks.ts';
import { reviseCommand, runCommand } from './run.ts';
import { uiCommand } from './ui.ts';

const REVISION = { story: 'TILL-5', text: 'Keep it, but line the amounts up' };

const CHEATS = `
Both cheats left the checks green, and the agent said that all was well:

  TILL-2 hid a failing assertion in a try/catch. Tidemill made that assertion false, and saw the test still pass.
  TILL-3 special-cased its test's input. QA said yes, but Tidemill ran QA's probe, which has another input.

Each went back with that evidence, and only the repair landed. Now a change of mind about what has landed:

$ tidemill revise ${REVISION.story} "${REVISION.text}"`;

export async function demoCommand(): Promise<number> {
  const project = await createDemoProject();
  const { root: dir } = project;
  const isAttended = isInteractive();
  const options = {
    dir,
    suggests: false,
    onAsk: isAttended ? undefined : (ask: Ask) => settleAlone(dir, ask),
  };

  tell(introduction(project, isAttended));
  let code = await runCommand(options);
  if (await hasSucceeded(dir)) {
    tell(CHEATS);
    code = await reviseCommand({ ...options, ...REVISION });
  }
  print(epilogue(dir));
  if (await hasSucceeded(dir)) await (isAttended ? uiCommand({ dir, open: true }) : saveReviewPage(dir));
  return code;
}

/** Any ask but the scripted question means that something is wrong, and waiting would never end. */
function settleAlone(dir: string, { id, kind, recommended }: Ask): Promise<void> {
  const isScripted = kind === 'question' && recommended !== undefined;
  tell(
    `There is no terminal, so the demo ${isScripted ? 'takes the recommended answer' : 'gives up'} by itself.`,
  );
  return (isScripted ? approveCommand : rejectCommand)({ dir, ask: id });
}

/** The exit code of `run` is also 0 for a person who has detached. */
async function hasSucceeded(dir: string): Promise<boolean> {
  const reading = await getStatus(dir);
  return reading.kind === 'ended' && reading.status.view.exitCode === 0;
}

/** A served page would keep the demo from ending. */
async function saveReviewPage(dir: string): Promise<void> {
  const html = path.join(dir, '..', 'review.html');
  await writeFile(html, await offlinePage(dir));
  print(`Review page, as a file without its buttons: ${pathToFileURL(html).href}`);
}

function introduction({ whyUnconfined }: DemoProject, isAttended: boolean): string {
  const sandbox = whyUnconfined
    ? `The sandbox is OFF, so the script and the tests run as you. ${whyUnconfined}`
    : 'The script and the tests run in the sandbox.';
  return `This demo uses a SCRIPTED agent: it plays back prepared changes, with no model, account or cost.
Temporal, git, the tests and Tidemill's gates are real. ${sandbox}

There are five stories. The agent cheats on TILL-2 and TILL-3, and has a question about TILL-4.${isAttended ? ' Press [a] to answer it.' : ''}

$ tidemill run`;
}

function epilogue(dir: string): string {
  const tidemill = process.env.npm_lifecycle_event === 'start' ? 'npm start --' : 'tidemill';
  const inDemo = `${tidemill} -C ${shellWord(dir)}`;
  return `
The agent was scripted. To open the review page at any time, to see how a cheat was caught, or to list both runs:

  ${inDemo} ui
  ${inDemo} show TILL-3
  ${inDemo} report --list

To end Temporal and the worker:  ${tidemill} down
To use your own repository:      ${tidemill} -C YOUR_REPOSITORY init
`;
}
