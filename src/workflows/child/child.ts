import {
  ActivityFailure,
  CancellationScope,
  CancelledFailure,
  isCancellation,
  rootCause,
  sleep,
} from '@temporalio/workflow';
import type { Activities } from '../../activities/index.ts';
import type { Step } from '../../domain/call.ts';
import type { ChildInput, Grant, Outcome } from '../../domain/protocol.ts';
import { clip, oneLine } from '../../domain/text.ts';
import type { Usage } from '../../domain/usage.ts';
import type { Question, Settlement } from '../../domain/view.ts';
import { activities } from '../activities.ts';
import { advertise } from '../search-attributes.ts';
import { findHost, type Host, Stranded } from './host.ts';
import { Halted, Link } from './link.ts';

const MACHINE_BACKOFF = ['1s', '2s', '4s'] as const;
const REMEMBERED_WORDS = 20;

/** Runs the body of a story, a wave or a merge, and tells the run how it ended, whatever happens. */
export async function asChild(
  input: ChildInput,
  name: string,
  body: (child: Child) => Promise<Outcome>,
): Promise<Outcome> {
  const child = new Child(input, name);
  const outcome = await child
    .findHost()
    .then(() => body(child))
    .catch((error: unknown) => outcomeOfError(error, child));
  await CancellationScope.nonCancellable(() => child.end(outcome));
  if (outcome.kind === 'cut-off') throw new CancelledFailure(outcome.reason);
  return outcome;
}

/** What the workflows that the run starts have in common: steps that outlast the machine's faults, and asks. */
export class Child {
  readonly run: Link;
  /** What people have said to it, for its agents' prompts. */
  said: string[] = [];
  private steps = 0;
  /** Set if its steps are taken on another machine. */
  host?: Host;

  constructor(
    private readonly input: ChildInput,
    readonly name: string,
  ) {
    this.run = new Link(input);
  }

  async findHost(): Promise<void> {
    this.host = await findHost(this.input, this.run);
  }

  /** Takes one step. A fault of the machine's is tried again, and one that persists goes to a person. */
  async step<Result>(
    what: string,
    take: (activities: Activities, step: Step) => Promise<Result>,
  ): Promise<Result> {
    const { rules, epoch, owner } = this.input;
    const number = ++this.steps;
    const summary = `${this.name} · ${what}`;
    const where = this.host ? `, on ${this.host.name}` : '';
    for (let tries = 0; ; tries++) {
      try {
        return await take(this.host?.activities(summary) ?? activities(summary), {
          rules,
          epoch,
          owner,
          number,
          tries,
        });
      } catch (error) {
        if (!(error instanceof ActivityFailure) || isCancellation(error)) throw error;
        const backoff = MACHINE_BACKOFF[tries % (MACHINE_BACKOFF.length + 1)];
        if (backoff) await sleep(backoff, { summary: `${summary}: try again` });
        else await this.askToMend(`${this.name} cannot go on (${what}${where}): ${causeOf(error)}`);
      }
    }
  }

  /** Waits for a person. An ask that expires halts the workflow: it is never an approval. */
  async ask(question: Question): Promise<Grant<'ask'> & { verb: Settlement }> {
    this.show('asking');
    const { verb, text } = await this.run.want({ kind: 'ask', question });
    if (verb === 'expired') throw new Halted(`Nobody settled: ${question.text}`);
    this.show('running');
    if (text)
      this.remember([
        `Asked: ${oneLine(question.text, 400)}\nThe person's ${verb === 'answer' ? 'answer' : `words (${verb})`}: ${text}`,
      ]);
    return { verb, text };
  }

  /** Asks, and halts if the person rejects. */
  async askOrHalt(question: Question): Promise<Grant<'ask'>> {
    const decision = await this.ask({
      ...question,
      choices: { ...question.choices, reject: `give up on ${this.name}` },
    });
    if (decision.verb === 'reject')
      throw new Halted(`Given up on request: ${decision.text ?? question.text}`);
    return decision;
  }

  async askToMend(text: string): Promise<void> {
    const again = 'try again, once you have put it right';
    await this.askOrHalt({ kind: 'machine', text, choices: { approve: again, answer: again } });
  }

  remember(words: string[]): void {
    const clipped = words.map((text) => clip(text, 21_000));
    const earlier = this.said.filter((text) => !clipped.includes(text));
    this.said = [...earlier, ...clipped].slice(-REMEMBERED_WORDS);
  }

  show(state: string): void {
    if (this.input.searchable) advertise(state, state === 'asking');
  }

  async end(outcome: Outcome): Promise<void> {
    const usage = outcome.kind === 'done' ? undefined : await this.close();
    this.show(lastStateOf(this.input.owner, outcome));
    this.run.tell({ type: 'ended', outcome, usage });
    await this.run.flush();
  }

  private async close(): Promise<Usage | undefined> {
    const { rules, epoch, owner } = this.input;
    const summary = `${this.name} · end its jobs and save its work`;
    const warn = (error: unknown): undefined => {
      const text = `${this.name} was not cleaned up: ${causeOf(error)}`;
      this.run.tell({ type: 'notice', kind: 'warning', text });
    };
    await this.host?.leave(summary).catch(warn);
    return activities(summary).closeChild({ rules, epoch, owner }).catch(warn);
  }
}

export function causeOf(error: unknown): string {
  return (error instanceof ActivityFailure ? rootCause(error) : undefined) ?? String(error);
}

function outcomeOfError(error: unknown, { said }: Child): Outcome {
  if (error instanceof Halted) return { kind: 'halted', reason: clip(error.message, 600) };
  if (error instanceof Stranded) return { kind: 'stranded', reason: error.message, said };
  if (isCancellation(error)) return { kind: 'cut-off', reason: 'Cancelled' };
  // A fault of ours: the workflow task fails and is retried, so a corrected worker can go on from here.
  throw error;
}

/** The word by which people search for a workflow that has ended. */
function lastStateOf(owner: string, { kind }: Outcome): string {
  if (kind === 'cut-off' || kind === 'stranded') return 'stopped';
  if (owner.startsWith('story-')) return { done: 'landed', halted: 'parked', split: 'split' }[kind];
  return kind === 'done' ? 'finished' : 'failed';
}
