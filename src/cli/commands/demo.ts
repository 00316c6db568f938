import { createDemoProject } from '../../client/demo.ts';
import { shellWord } from '../../client/report/format-values.ts';
import { print, tell } from '../output.ts';
import { runCommand } from './run.ts';

const INTRODUCTION = `This demo uses a SCRIPTED agent: it plays back prepared changes, with no model, account or cost.
Temporal, git and the tests are real. Three stories start side by side, TILL-3 fails its test and is
repaired, and two more wait for their dependencies.
`;

export async function demoCommand(): Promise<number> {
  const dir = await createDemoProject();
  tell(INTRODUCTION);
  const code = await runCommand({ dir, suggests: false });
  print(epilogue(dir));
  return code;
}

function epilogue(dir: string): string {
  const npmStarted = process.env.npm_lifecycle_event === 'start';
  const folder = shellWord(dir);
  const tidemill = npmStarted ? 'npm start --' : 'tidemill';
  return `
The agent was scripted. To look at the result, open the review page:

  ${tidemill} -C ${folder} ui

Or open the Web UI link above, or:

  git -C ${folder} log --stat tidemill/main
  ${tidemill} -C ${folder} show TILL-3
  ${tidemill} -C ${folder} report

To end Temporal and the worker:  ${tidemill} down
To use your own repository:      ${tidemill} -C YOUR_REPOSITORY init`;
}
