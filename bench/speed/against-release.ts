// Today's build against the first release, on the same stories with an agent that takes no time.
import fs from 'node:fs';
import path from 'node:path';
import which from 'which';
import { markProcesses } from '../../test/support/processes.ts';
import { CLI, type Project } from '../../test/support/project.ts';
import { buildRelease, RELEASES } from '../../test/support/releases.ts';
import { countEvents } from './events.ts';
import { compared, type Figure, inSeconds, median, sum } from './figure.ts';
import { inProject, measureRun, promptsOf } from './measure.ts';
import { instantStories, projectFor } from './workload.ts';

const [RELEASE] = RELEASES;
const STORIES = { timed: 24, counted: 48 };
const ROUNDS = 3;

export async function overhead(): Promise<Figure[]> {
  const size = STORIES.timed;
  const compare = await inTurns(ROUNDS, size, measureRun);
  return [
    {
      work: `Overhead per story, against release ${RELEASE.name}`,
      ...compare((run) => run.seconds / size, inSeconds),
      target: 0.6,
    },
    { work: 'CPU time per story, likewise', ...compare((run) => run.cpuSeconds / size, inSeconds) },
    {
      work: 'From `run` on a cold home to the first agent call, likewise',
      ...compare((run) => run.secondsToStart, inSeconds),
      target: 0.5,
    },
  ];
}

/** Apart from `overhead`, since counting git's commands slows them. What a run costs once is shared among its stories. */
export async function counts(): Promise<Figure[]> {
  const size = STORIES.counted;
  const compare = await inTurns(1, size, async (project) => {
    const gitCommands = countGitCommands(project);
    const { address } = await measureRun(project);
    const promptBytes = sum(promptsOf(project).map((prompt) => prompt.size));
    return { git: gitCommands(), promptBytes, ...(await countEvents(address)) };
  });
  const perStory = (work: string, key: 'git' | 'events' | 'signals' | 'promptBytes', target?: number) => {
    const cells = compare(
      (run) => run[key] / size,
      (amount) => amount.toFixed(amount < 1000 ? 1 : 0),
    );
    return { work, ...cells, amount: Number(cells.measured), target };
  };
  return [
    perStory(`Git commands per story, against release ${RELEASE.name}`, 'git', 28),
    perStory('History events per story, likewise', 'events', 71),
    perStory("Signals and updates per story in the run's history, likewise", 'signals'),
    perStory('Bytes of prompt per landed story, likewise', 'promptBytes'),
  ];
}

/** The two take turns to go first, so that a machine which speeds up or slows down favours neither. */
async function inTurns<Run>(rounds: number, size: number, measure: (project: Project) => Promise<Run>) {
  const sides = [CLI, await buildRelease(RELEASE)].map((cli) => ({ cli, runs: [] as Run[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { cli, runs } of round % 2 ? sides.toReversed() : sides) {
      const options = projectFor(instantStories(size));
      runs.push(await inProject(options, (project) => measure(Object.assign(project, { cli }))));
    }
  }
  return (amountOf: (run: Run) => number, show: (amount: number) => string) => {
    const [today, released] = sides.map(({ runs }) => median(runs.map(amountOf)));
    return compared(today, released, show);
  };
}

/** Puts a `git` on the PATH that notes each call. Git finds its own subcommands without it. */
function countGitCommands(project: Project) {
  const tally = path.join(project.notes, 'git-commands');
  const script = `#!/bin/sh\necho >>'${tally}'\nexec '${which.sync('git')}' "$@"\n`;
  fs.writeFileSync(path.join(markProcesses(project).bin, 'git'), script, { mode: 0o755 });
  return () => fs.statSync(tally).size;
}
