// A run's decisions with no Temporal: the tests play its children and its people.
import type { Actor, Policy } from '../../../src/domain/policy.ts';
import { decideNext } from '../../../src/domain/run/next.ts';
import { hearReports } from '../../../src/domain/run/reports.ts';
import { newRun, type RunState } from '../../../src/domain/run/state.ts';
import { steer } from '../../../src/domain/run/steering.ts';
import { childOfStory, storyOf } from '../../../src/domain/run/stories.ts';
import { addWaves } from '../../../src/domain/run/waves.ts';
import { NO_USAGE } from '../../../src/domain/usage.ts';

export const PLAIN: Actor = { key: 'plain', provider: 'plain', cappable: false };
export const CAPPABLE: Actor = { key: 'cappable', provider: 'cappable', cappable: true };

interface Options extends Partial<Omit<Policy, 'budget'>> {
  stories: number;
  budget?: Partial<Policy['budget']>;
  dependsOn?: Record<string, string[]>;
  epoch?: string;
}

export class Rehearsal {
  readonly run: RunState;
  private wants = 0;

  constructor({ stories, budget, dependsOn = {}, epoch = 'epoch-0001', ...rest }: Options) {
    const home = { steps: [], approve: [], attempts: 1, stages: [], cast: { usual: PLAIN, roles: {} } };
    const policy = {
      concurrency: 8,
      checkConcurrency: 8,
      sweep: 'never',
      budget: { story: {}, ...budget },
      repositories: { home },
      ...rest,
    } as unknown as Policy;
    this.run = newRun(
      { runId: 'run', epoch, rules: 'rules', searchable: false },
      policy,
      { home: 'base' },
      0,
    );
    const seeds = Array.from({ length: stories }, (_, index) => `S${index + 1}`).map((id) => ({
      id,
      dependsOn: dependsOn[id] ?? [],
      priority: 1,
      paths: [],
      repository: 'home',
    }));
    addWaves(this.run, [{ name: '1', purpose: 'backlog', checkpoint: false, stories: seeds }]);
    decideNext(this.run);
  }

  row(id: string) {
    return storyOf(this.run, id);
  }

  /** `from` is a story's id, or a merge's name. */
  report(from: string, ...reports) {
    const owner = childOfStory(this.run, from)?.owner ?? from;
    hearReports(this.run, { epoch: this.run.epoch, from: owner, reports });
    decideNext(this.run);
  }

  /** Gives the request's id, which no other has. */
  want(from: string, want) {
    const id = ++this.wants;
    this.report(from, { type: 'want', id, want });
    return id;
  }

  wantTurn(story: string, actor = PLAIN, role = 'implement') {
    return this.want(story, {
      kind: 'turn',
      role,
      actors: [actor],
      repository: 'home',
      step: 'implementing',
    });
  }

  spend(story: string, turn: number, usage = {}) {
    this.report(story, { type: 'spent', turn, usage: { ...NO_USAGE, calls: 1, ...usage } });
  }

  ask(story: string, question = {}) {
    const choices = { approve: 'merge', reject: 'send it back' };
    const request = this.want(story, {
      kind: 'ask',
      question: { kind: 'merge', text: 'Merge?', choices, ...question },
    });
    return { request, id: this.run.asks.at(-1)?.id };
  }

  signal(name, payload?: unknown) {
    steer(this.run, name, payload);
    decideNext(this.run);
  }

  wait(ms: number) {
    this.run.now += ms;
    decideNext(this.run);
  }

  /** What the run has granted to a request, if anything. */
  granted(request: number) {
    return this.replies().find(({ id }) => id === request)?.grant;
  }

  replies() {
    return this.run.effects.flatMap((effect) =>
      effect.type === 'instruct' && effect.instruction.type !== 'interrupt'
        ? [effect.instruction as { id: number; type: string; grant?: Record<string, unknown> }]
        : [],
    );
  }

  lastNotice() {
    return this.run.notices.at(-1)?.text;
  }
}
