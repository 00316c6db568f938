// The people of a simulation, who settle asks and send signals at any moment.
import type { Amended, Amendment } from '../../../src/domain/amendments.ts';
import type { OpenAsk } from '../../../src/scheduler/run-state.ts';
import { steer } from '../../../src/scheduler/user-signals.ts';
import type { World } from './world.ts';

const STORY_SIGNALS = ['guide', 'retry', 'skip', 'revise', 'takeover', 'handback'] as const;
/** After these the people only answer, so that the run can end. */
const MOST_SIGNALS = 25;

export class People {
  private signals = 0;
  private readonly seen: OpenAsk[] = [];

  constructor(private readonly world: World) {}

  /** After each of the run's decisions. */
  look() {
    const { world } = this;
    for (const ask of world.run.asks) if (!this.seen.some(({ id }) => id === ask.id)) this.seen.push(ask);
    if (world.happens('signal') && this.signals++ < MOST_SIGNALS)
      world.after(world.random.between(1, 2000), () => this.signal());
  }

  /** When nothing else can happen. Says whether there was something that a person could do. */
  help() {
    const { run } = this.world;
    if (run.phase === 'paused') steer(run, 'resume', {});
    else if (run.asks.length > 0) this.settle(run.asks[0]);
    else return false;
    return true;
  }

  /** What the activity finds when it looks at the repository. */
  amended(amendment: Amendment): Amended {
    const { world } = this;
    const { run, branch } = world;
    if (amendment.kind === 'revise') {
      const { story: id, revision } = amendment;
      if (!branch.has(id)) return { kind: 'refused', reason: `${id} has not landed` };
      return { kind: 'revised', story: { ...world.outlineOf(id), revisions: [revision.id] } };
    }
    const name = world.random.oneOf([...run.waves.map((wave) => wave.name), `new-${run.counts.amendments}`]);
    const added = world.addStory(name, world.random.some([...run.stories.keys()], 2));
    const waves = [{ name, purpose: 'backlog' as const, checkpoint: false, stories: [added] }];
    const unchanged = {
      rules: run.rules,
      policy: run.policy,
      tips: {},
      retried: [],
      unparked: [],
      withdrawn: [],
      notices: [],
    };
    return { kind: 'repinned', ...unchanged, waves, selected: [added.id] };
  }

  private signal() {
    const { run, random } = this.world;
    const story = random.oneOf([...run.stories.keys()]);
    const draw = random.fraction();
    // An ask may have been settled long ago.
    if (draw < 0.3 && this.seen.length > 0) this.settle(random.oneOf([...run.asks, random.oneOf(this.seen)]));
    else if (draw < 0.8) this.steerStory(random.oneOf(STORY_SIGNALS), story);
    else if (draw < 0.97) steer(run, random.oneOf(['pause', 'resume', 'refresh'] as const), {});
    else steer(run, 'stop', { now: random.chance(0.5) });
  }

  private steerStory(name: (typeof STORY_SIGNALS)[number], story: string) {
    const { run, skipped } = this.world;
    const request = `request ${this.signals} at ${run.now}`;
    steer(run, name, { story, text: 'Words', request });
    if (run.decisions.at(-1)?.request !== request || run.stories.get(story)?.revisions) return;
    if (name === 'skip') skipped.add(story);
    else if (name !== 'guide') skipped.delete(story);
  }

  private settle({ id, kind, story, text }: OpenAsk) {
    const { world } = this;
    const fixed = kind === 'merge' && story ? world.stories.get(story)?.asks : undefined;
    steer(world.run, fixed ?? (world.happens('rejection') ? 'reject' : 'approve'), { ask: id, text });
  }
}
