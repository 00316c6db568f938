// One watching run from issues to merged pull requests, while random processes of it are killed.
// docs/recovery.md has the method.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type GiteaRepository, makeRepository, startGitea } from '../../test/support/gitea.ts';
import { Home } from '../../test/support/home.ts';
import { putOnForge } from '../../test/support/on-forge.ts';
import { signal } from '../../test/support/processes.ts';
import type { Project } from '../../test/support/project.ts';
import { seeded } from '../../test/support/seeded.ts';
import { auditCalls, auditForge } from './audit.ts';
import { explainErrors } from './errors.ts';
import { Killer, type Victim } from './killer.ts';
import { Team } from './team.ts';
import { User } from './user.ts';
import { drawStories, projectOptions, type SoakStory, stepsOf } from './workload.ts';

export interface Plan {
  stories: number;
  kills: number;
  seed: number;
  victims: readonly Victim[];
  isConfined: boolean;
  /** How often Tidemill looks at the forge. The people there look twice as often. */
  pollMs: number;
}

type Say = (line: string) => void;

const LONGEST_DELAY_MS = 1000;
const LONGEST_STALL_MS = 5 * 60_000;
/** How many issues are labelled ahead of the kills. */
const LEAD = 10;
/** A round waits for these to come back. Otherwise most kills would fall on the command, before it has started the others. */
const RESTARTED: Victim[] = ['command', 'worker', 'server'];

export async function soak(plan: Plan, say: Say = () => undefined) {
  const gitea = await startGitea();
  const home = new Home();
  try {
    const forge = await makeRepository(gitea, 'shop');
    const options = { ...projectOptions(plan.pollMs), isConfined: plan.isConfined };
    const { project } = await putOnForge((all) => home.project(all), forge, options);
    say(`The project is ${project.root}, and its forge ${gitea.url}`);
    return await new Soak(plan, project, forge, say).run();
  } finally {
    await home.remove().finally(gitea.stop);
  }
}

class Soak {
  private readonly random: () => number;
  private readonly stories: SoakStory[];
  private readonly user: User;
  private readonly team: Team;
  private readonly killer: Killer;
  private idleKills = 0;

  constructor(
    private readonly plan: Plan,
    private readonly project: Project,
    forge: GiteaRepository,
    private readonly say: Say,
  ) {
    this.random = seeded(plan.seed);
    this.stories = drawStories(plan.stories, this.random);
    this.user = new User(project, say);
    this.team = new Team(forge, this.stories, this.user, path.join(project.home.folder, 'team.git'));
    this.killer = new Killer(project, this.user);
  }

  async run() {
    const { user, team, killer } = this;
    await team.fileIssues();
    await team.labelFirst(this.issuesDue());
    user.keepAttached();
    const giveUp = (error: unknown) => void (user.failure ??= String(error));
    // The server and the worker are detached, and would outlive a Ctrl-C.
    process.on('SIGINT', () => giveUp('Interrupted'));
    await Promise.all([this.seeWorkThrough().catch(giveUp), this.killAll().catch(giveUp)]);
    await (user.failure ? user.leave() : user.stop());

    const leftByJobs = await killer.strays();
    await user.give('down');
    const strays = [...new Set([...leftByJobs, ...(await killer.strays())])];
    for (const pid of await killer.strays()) signal(pid);
    const facts = await team.facts();
    const calls = auditCalls(this.notes(), killer.runners);
    const errors = explainErrors(user.messages, killer.kills, user.stoppedAt);
    const faults = {
      ...auditForge(this.stories, facts),
      'Agent calls repeated': calls.repeated,
      'Processes left': strays.map(String),
      'Errors without a cause': [...errors.unexplained, ...(user.failure ? [user.failure] : [])],
    };
    return {
      stories: this.stories,
      kills: killer.kills,
      idleKills: this.idleKills,
      facts,
      calls,
      errors,
      faults,
    };
  }

  private async seeWorkThrough() {
    const { plan, user, team, killer } = this;
    for (let [done, since] = [0, Date.now()]; !user.failure; await sleep(plan.pollMs / 2)) {
      await team.labelFirst(this.issuesDue());
      await team.look();
      if (killer.kills.length === plan.kills && (await team.isSatisfied())) return;
      const now = this.stepsDone() + killer.kills.length;
      if (now > done) [done, since] = [now, Date.now()];
      if (Date.now() - since > LONGEST_STALL_MS)
        throw new Error(`The run has stalled:\n${(await this.project.start('status')).all}`);
    }
  }

  /** Spreads the kills over the work's steps. Each round takes every kind of process once, in a random order. */
  private async killAll() {
    const { plan, random, user, killer } = this;
    const stepsPerKill = this.stories.reduce((sum, story) => sum + stepsOf(story), 0) / plan.kills;
    const kinds = plan.victims.filter((kind) => kind !== 'sandbox' || plan.isConfined);
    const deck: Victim[] = [];
    while (killer.kills.length < plan.kills && !user.failure) {
      await sleep(random() * LONGEST_DELAY_MS);
      while (this.stepsDone() < 0.95 * killer.kills.length * stepsPerKill && !user.failure) await sleep(100);
      let victim = deck.length > 0 ? await killer.kill(deck, random()) : undefined;
      if (!victim && !deck.some((kind) => RESTARTED.includes(kind))) {
        // A kind that has not turned up stays first in line.
        for (const rest = kinds.filter((kind) => !deck.includes(kind)); rest.length > 0;)
          deck.push(...rest.splice(Math.floor(random() * rest.length), 1));
        victim = await killer.kill(deck, random());
      }
      if (!victim) continue;
      deck.splice(deck.indexOf(victim), 1);
      if (!this.team.isWaiting) this.idleKills++;
      this.say(`Kill ${killer.kills.length}, after ${this.stepsDone()} steps: ${victim}`);
    }
  }

  /** The kills wait for the work, and new issues wait for the kills, so that neither runs out before the other. */
  private issuesDue() {
    const { stories, kills } = this.plan;
    return Math.min(LEAD, Math.ceil(stories / 2)) + Math.ceil((stories * this.killer.kills.length) / kills);
  }

  private stepsDone() {
    const calls = new Set(this.notes().match(/^(plan|implement|qa) \S+/gm));
    return calls.size + this.team.proposed.size + this.team.commits.flat().length;
  }

  private notes() {
    return this.project.note('runners') ?? '';
  }
}
