// A test plays the run's children and its people, one move at a time.
import { NO_USAGE } from '../../src/domain/usage.ts';
import { receiveMessage } from '../../src/scheduler/child-messages.ts';
import { decideNext } from '../../src/scheduler/decide-next.ts';
import type { RunState } from '../../src/scheduler/run-state.ts';
import { childOfStory, storyOf } from '../../src/scheduler/stories.ts';
import { steer } from '../../src/scheduler/user-signals.ts';
import { PLAIN, stageRun, type Staging, turnFor } from './inputs.ts';

interface Options extends Staging {
  stories: number;
  dependsOn?: Record<string, string[]>;
}

export class TestRun {
  readonly run: RunState;
  private wants = 0;

  constructor({ stories, dependsOn = {}, ...staging }: Options) {
    const ids = Array.from({ length: stories }, (_, index) => `S${index + 1}`);
    this.run = stageRun(
      ids.map((id) => ({ id, dependsOn: dependsOn[id] })),
      staging,
    );
    decideNext(this.run);
  }

  row(id: string) {
    return storyOf(this.run, id);
  }

  /** `from` is a story's id, or a merge's name. */
  report(from: string, ...reports) {
    const owner = childOfStory(this.run, from)?.owner ?? from;
    receiveMessage(this.run, { epoch: this.run.epoch, from: owner, reports });
    decideNext(this.run);
  }

  /** Gives the request's id, which no other has. */
  want(from: string, want) {
    const id = ++this.wants;
    this.report(from, { type: 'want', id, want });
    return id;
  }

  wantTurn(story: string, actor = PLAIN, role = 'implement') {
    return this.want(story, turnFor(role, { actors: [actor] }));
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
