// Stories that all plan to change one file: is it better to take turns, or to work at once and resolve conflicts?
import { ids, stories } from '../../test/support/project.ts';
import { compared, type Figure, inSeconds } from './figure.ts';
import { inProject, measureRun } from './measure.ts';

const STORIES = 8;
const SECONDS = { plan: 1, implement: 4, resolve: 2, qa: 2, check: 1 };

/** Each story has a line of its own, far enough from the next for git to merge their changes. */
const SHARED_FILE = ids(STORIES)
  .map((id) => `${id} is to do\n.\n.\n.\n`)
  .join('');
const edit = (script: string) => `sed '${script}' shared.txt >edited && mv edited shared.txt`;

export async function overlap(): Promise<Figure[]> {
  // Stories that take turns never conflict, so one run stands for any mix.
  const inTurns = await timeStories('take-turns', STORIES);
  const figures: Figure[] = [];
  for (const conflicting of [STORIES / 2, STORIES]) {
    const atOnce = await timeStories('allow', conflicting);
    figures.push(
      {
        work: `${STORIES} stories in one file, ${conflicting} at the same line: \`overlap: allow\` against \`take-turns\``,
        ...compared(atOnce.seconds, inTurns.seconds, inSeconds),
      },
      { work: 'Their agent calls, likewise', ...compared(atOnce.calls, inTurns.calls, String) },
    );
  }
  return figures;
}

/** The first stories add to the end of the file, where they conflict. The others change their own line. */
function timeStories(setting: string, conflicting: number) {
  const writes = ids(STORIES).map((id, at) => [
    `${id} implement *`,
    `sleep ${SECONDS.implement}; ${at < conflicting ? `echo '${id} is done' >>shared.txt` : edit(`s/${id} is to do/${id} is done/`)}`,
  ]);
  const options = {
    backlog: stories(STORIES),
    files: { 'shared.txt': SHARED_FILE },
    settings: { overlap: setting, steps: ['plan', 'qa'], checks: [`sleep ${SECONDS.check}`] },
    moves: {
      ...Object.fromEntries(writes),
      '* plan *': `sleep ${SECONDS.plan}; reply ok 'A plan' '"paths":["shared.txt"]'`,
      '* resolve *': `sleep ${SECONDS.resolve}; ${edit('/^[<=>|]/d')}`,
      '* qa *': `sleep ${SECONDS.qa}; as_usual`,
    },
  };
  return inProject(options, async (project) => {
    const run = await measureRun(project);
    if (project.landedFile('shared.txt').match(/is done/g)!.length !== STORIES)
      throw new Error("A story's line was lost");
    return run;
  });
}
