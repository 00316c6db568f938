// One run of a scripted backlog, while random processes of it are killed. docs/recovery.md has the method.
import { setTimeout as sleep } from 'node:timers/promises';
import { Home } from '../../test/support/home.ts';
import { signal } from '../../test/support/processes.ts';
import { ids, type Project, story } from '../../test/support/project.ts';
import { seeded } from '../../test/support/seeded.ts';
import { auditCalls, auditLandings } from './audit.ts';
import { Killer, VICTIMS } from './killer.ts';
import { User } from './user.ts';

export interface Plan {
  stories: number;
  kills: number;
  seed: number;
  isConfined: boolean;
}

const CALLS_PER_STORY = 3;
const LONGEST_DELAY_MS = 1500;

export async function soak(plan: Plan, say: (line: string) => void = () => undefined) {
  const random = seeded(plan.seed);
  const home = new Home();
  const project = projectFor(home, plan, random);
  const user = new User(project);
  const killer = new Killer(project, user);
  try {
    await Promise.all([user.seeRunThrough(), killAll(plan, random, killer, say)]);
    const leftByJobs = await killer.strays();
    await project.tidemill(['down']);
    const strays = [...new Set([...leftByJobs, ...(await killer.strays())])];
    const { repeated, resumed } = auditCalls(project, killer.runners);
    const faults = { ...auditLandings(project, ids(plan.stories)), repeated, strays };
    return { kills: killer.counts, faults, resumed, asks: user.asks, failedCommands: user.failures };
  } finally {
    user.leave();
    await home.remove();
    for (const pid of await killer.strays()) signal(pid);
  }
}

function projectFor(home: Home, { stories, isConfined }: Plan, random: () => number): Project {
  const backlog = ids(stories).map((id, index) =>
    story(id, index > 0 && random() < 0.25 ? { Dependencies: `S${Math.ceil(random() * index)}` } : {}),
  );
  // Each call notes its mark, which names its runner, and leaves a child in a group of its own.
  const call =
    'echo "$story $role $TIDEMILL_JOB" >>"$NOTES/runners"; set -m; sleep 3600 & set +m; sleep 0.5; as_usual';
  return home.project({
    isConfined,
    backlog: backlog.join(''),
    settings: { checks: ['sleep 0.2'], attempts: 1, asks: {} },
    // The run cannot end before the last kill.
    moves: { [`S${stories} qa *`]: `${call}; wait_for killed-enough`, '*': call },
  });
}

/** Spreads the kills over the run's calls. Every five take each kind of process once, in a random order. */
async function killAll(plan: Plan, random: () => number, killer: Killer, say: (line: string) => void) {
  const { project, user } = killer;
  const callsPerKill = (0.9 * plan.stories * CALLS_PER_STORY) / plan.kills;
  const deck: (typeof VICTIMS)[number][] = [];
  for (let kill = 1; kill <= plan.kills && !user.isDone; kill++) {
    if (deck.length === 0) deck.push(...VICTIMS);
    const [victim] = deck.splice(Math.floor(random() * deck.length), 1);
    const [delay, choice] = [random() * LONGEST_DELAY_MS, random()];
    while (project.calls().length < (kill - 1) * callsPerKill && !user.isDone) await sleep(50);
    await sleep(delay);
    say(`Kill ${kill}, after ${project.calls().length} calls: ${await killer.kill(victim, choice)}`);
  }
  project.raise('killed-enough');
}
