import {
  ActivityFailure,
  CancellationScope,
  CancelledFailure,
  isCancellation,
  patched,
  sleep,
} from '@temporalio/workflow';
import type { Activities, AnyStep } from '../../activities/index.ts';
import { type OwnerRef, type StepId, withRemarks } from '../../domain/agent-call.ts';
import type { Question, Settlement } from '../../domain/run-view.ts';
import { clip, oneLine } from '../../domain/text.ts';
import type { Usage } from '../../domain/usage.ts';
import type { ChildInput, ChildOutcome, Grant } from '../../domain/workflow-messages.ts';
import { activities, causeOf, faultDetailsOf, ignoreFailure, localActivities } from '../activities.ts';
import { setStateAttributes } from '../search-attributes.ts';
import { waitOutOutage } from './machine-outages.ts';
import { chooseMachine, MachineLost, type OtherMachineClient } from './other-machine.ts';
import { Halted, RunChannel } from './run-channel.ts';

const MACHINE_BACKOFF = ['1s', '2s', '4s'] as const;
/** An outage that comes back each time that it seems over is left to a person. */
const MOST_RELAPSES = 5;
/** Every story or wave takes these, and they start no job. */
const SHORT_STEPS: (keyof Activities)[] = ['openStory', 'releaseWorktree', 'chunkReview', 'fileFindings'];

/** The activities as a child calls them: it fills in their first argument, the step's id. */
type Steps = {
  [Name in keyof Activities]: Activities[Name] extends (step: StepId, ...input: infer Input) => infer Result
    ? (...input: Input) => Result
    : never;
};

/** Runs the body of a story, a wave, a merge or a pull request, and tells the run how it ended, whatever happens. */
export async function asChild(
  input: ChildInput,
  name: string,
  body: (child: Child) => Promise<ChildOutcome>,
): Promise<ChildOutcome> {
  const child = new Child(input, name);
  const outcome = await child
    .chooseMachine()
    .then(() => body(child))
    .catch((error: unknown) => outcomeOfError(error, child));
  await CancellationScope.nonCancellable(() => child.end(outcome));
  if (outcome.kind === 'cut-off') throw new CancelledFailure(outcome.reason);
  return outcome;
}

/** What the workflows that the run starts have in common: steps that outlast the machine's faults, and asks. */
export class Child {
  readonly run: RunChannel;
  /** What people have said to it, for its agents' prompts. */
  said: string[] = [];
  /** Whether some of it is not on record yet. */
  hasNewRemarks = false;
  private readonly id: OwnerRef;
  private steps = 0;
  /** Set if its steps are taken on another machine. */
  machine?: OtherMachineClient;

  constructor(
    private readonly input: ChildInput,
    readonly name: string,
  ) {
    this.id = { rules: input.rules, epoch: input.epoch, owner: input.owner };
    this.run = new RunChannel(input, name);
  }

  async chooseMachine(): Promise<void> {
    this.machine = await chooseMachine(this.input, this.run);
  }

  /** The usual step, which is one activity: `child.step('open').openStory(input)`. */
  step(what: string): Steps {
    return new Proxy({} as Steps, {
      get:
        (_, name: keyof Activities) =>
        (...input: unknown[]) =>
          this.takeStep(what, (activities, step) => (activities[name] as AnyStep)(step, ...input)),
    });
  }

  /** Takes one step. A fault of the machine's is tried again, and one that persists goes to a person. */
  async takeStep<Result>(
    what: string,
    take: (activities: Activities, step: StepId) => Promise<Result>,
  ): Promise<Result> {
    const number = ++this.steps;
    if (this.hasNewRemarks) await this.keepRemarks();
    const summary = `${this.name} · ${what}`;
    const where = this.machine ? `, on ${this.machine.name}` : '';
    for (let tries = 0, relapses = 0; ; tries++) {
      try {
        return await take(this.activities(summary), { ...this.id, number, tries });
      } catch (error) {
        if (!(error instanceof ActivityFailure) || isCancellation(error)) throw error;
        const { outage } = faultDetailsOf(error);
        const backoff = MACHINE_BACKOFF[tries % (MACHINE_BACKOFF.length + 1)];
        if (outage && relapses < MOST_RELAPSES) {
          if ((await waitOutOutage(this, outage, causeOf(error))) === 'over') relapses++;
        } else if (backoff) await sleep(backoff, { summary: `${summary}: try again` });
        else await this.askToFix(`${this.name} cannot go on (${what}${where}): ${causeOf(error)}`);
      }
    }
  }

  /** Takes a step that it can do without, once. */
  tryStep<Result>(
    what: string,
    take: (activities: Activities, step: StepId) => Promise<Result>,
  ): Promise<Result | undefined> {
    const step = { ...this.id, number: ++this.steps, tries: 0 };
    return take(this.activities(`${this.name} · ${what}`), step).catch(ignoreFailure);
  }

  /** Waits for a person. An ask that expires halts the workflow: it is never an approval. */
  async ask(question: Question, outage?: string): Promise<Grant<'ask'> & { verb: Settlement }> {
    this.show('asking');
    const { verb, text } = await this.run.request({ kind: 'ask', question, outage });
    if (verb === 'expired') throw new Halted(`Nobody settled: ${question.text}`);
    this.show('running');
    if (text)
      this.remember([
        `Asked: ${oneLine(question.text, 400)}\nThe person's ${verb === 'answer' ? 'answer' : `words (${verb})`}: ${text}`,
      ]);
    return { verb, text };
  }

  /** Asks, and halts if the person rejects. */
  async askOrHalt(question: Question, outage?: string): Promise<Grant<'ask'>> {
    const { reject = `give up on ${this.name}` } = question.choices;
    const decision = await this.ask({ ...question, choices: { ...question.choices, reject } }, outage);
    if (decision.verb === 'reject')
      throw new Halted(`Given up on request: ${decision.text ?? question.text}`);
    return decision;
  }

  async askToFix(text: string): Promise<void> {
    const again = 'try again, once you have put it right';
    await this.askOrHalt({ kind: 'machine', text, choices: { approve: again, answer: again } });
  }

  remember(remarks: string[]): void {
    const clipped = remarks.map((text) => clip(text, 21_000));
    this.said = withRemarks(this.said, clipped);
    this.hasNewRemarks ||= remarks.length > 0 && 'story' in this.input && patched('keep-remarks');
  }

  /** Puts what people have said about a story on record, for all who judge or change its work later. */
  async keepRemarks(): Promise<void> {
    this.hasNewRemarks = false;
    try {
      await activities(`${this.name} · keep what was said`).keepRemarks(this.id, this.name, this.said);
    } catch (error) {
      this.hasNewRemarks = true;
      if (isCancellation(error)) throw error;
      this.run.warn(`What was said about ${this.name} is not on record yet: ${causeOf(error)}`);
    }
  }

  show(state: string): void {
    if (this.input.searchable) setStateAttributes(state, state === 'asking');
  }

  async end(outcome: ChildOutcome): Promise<void> {
    if (this.hasNewRemarks) await this.keepRemarks();
    const usage = outcome.kind === 'done' ? undefined : await this.close();
    this.show(lastStateOf(this.input.owner, outcome));
    this.run.tell({ type: 'ended', outcome, usage });
    await this.run.flush();
  }

  private activities(summary: string): Activities {
    if (this.machine) return this.machine.activities(summary);
    return this.input.hasLocalActivities ? withShortStepsLocal(summary) : activities(summary);
  }

  private async close(): Promise<Usage | undefined> {
    const summary = `${this.name} · end its jobs and save its work`;
    const warn = (error: unknown): Usage | undefined => {
      this.run.warn(`${this.name} was not cleaned up: ${causeOf(error)}`);
      return faultDetailsOf(error).usage;
    };
    await this.machine?.leave(summary).catch(warn);
    return activities(summary).closeChild(this.id).catch(warn);
  }
}

/** A step is safe to repeat, so one that fails or is slow as a local activity is taken again as a usual one. */
function withShortStepsLocal(summary: string): Activities {
  return new Proxy(activities(summary), {
    get(usual, name: keyof Activities) {
      if (!SHORT_STEPS.includes(name)) return usual[name];
      const [local, again] = [localActivities(summary)[name] as AnyStep, usual[name] as AnyStep];
      return (...input: Parameters<AnyStep>) => local(...input).catch(() => again(...input));
    },
  });
}

function outcomeOfError(error: unknown, { said }: Child): ChildOutcome {
  if (error instanceof Halted) return { kind: 'halted', reason: clip(error.message, 600) };
  if (error instanceof MachineLost) return { kind: 'stranded', reason: error.message, said };
  if (isCancellation(error)) return { kind: 'cut-off', reason: 'Cancelled' };
  // A fault of ours: the workflow task fails and is retried, so a corrected worker can go on from here.
  throw error;
}

/** The word by which people search for a workflow that has ended. */
function lastStateOf(owner: string, { kind }: ChildOutcome): string {
  if (kind === 'cut-off' || kind === 'stranded') return 'stopped';
  if (owner.startsWith('story-'))
    return { done: 'landed', halted: 'parked', split: 'split', planned: 'planned' }[kind];
  return kind === 'done' ? 'finished' : 'failed';
}
