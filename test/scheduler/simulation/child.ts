// One child workflow: it plays its script, and its messages travel as Temporal's do, with their delays and repeats.
import { isDeepStrictEqual } from 'node:util';
import { NO_USAGE } from '../../../src/domain/usage.ts';
import type {
  ChildOutcome,
  ChildReport,
  ChildReports,
  RequestReply,
} from '../../../src/domain/workflow-messages.ts';
import { receiveMessage } from '../../../src/scheduler/child-messages.ts';
import type { Script } from './scripts.ts';
import type { World } from './world.ts';

export class Halted extends Error {}

export class SimulatedChild {
  script!: Script;
  usage = NO_USAGE;
  requests = 0;
  attemptsAsked = 0;
  /** The agent call that is under way. */
  call?: { writes?: string[]; resolves?: string[] };
  isCancellable = true;
  hasEnded = false;
  private outbox: ChildReport[] = [];
  private messages = 0;
  /** When its last message will have been delivered, since they keep their order. */
  private deliveredAt = 0;
  private readonly replies = new Map<number, RequestReply>();

  constructor(
    readonly world: World,
    readonly owner: string,
    readonly story?: string,
  ) {}

  tell(report: ChildReport) {
    this.outbox.push(report);
  }

  advance(grant?: object) {
    if (this.hasEnded) return;
    try {
      const { done, value } = this.script.next(grant);
      if (done) return this.end(value);
      if (typeof value === 'number') this.world.after(value, () => this.advance());
      else {
        this.tell({ type: 'want', id: ++this.requests, want: value });
        if (value.kind === 'turn' && value.isAttempt) this.attemptsAsked++;
      }
      this.send();
    } catch (error) {
      if (!(error instanceof Halted)) throw error;
      this.end({ kind: 'halted', reason: error.message });
    }
  }

  receive(reply: RequestReply | undefined) {
    if (!reply || this.hasEnded) return;
    const earlier = this.replies.get(reply.id);
    if (earlier && !isDeepStrictEqual(earlier, reply))
      throw new Error(`${this.owner} got two replies to request ${reply.id}`);
    if (earlier) return;
    this.replies.set(reply.id, reply);
    if (reply.type === 'halt') this.end({ kind: 'halted', reason: reply.reason });
    else this.advance({ ...reply.grant, id: reply.id });
  }

  cancel() {
    if (this.isCancellable && !this.hasEnded) this.end({ kind: 'cut-off', reason: 'Cancelled' });
  }

  /** It says nothing more. The worker notices, ends its jobs and tells the run. */
  terminate() {
    if (this.hasEnded) return;
    this.hasEnded = true;
    const ended = {
      type: 'ended',
      outcome: { kind: 'cut-off', reason: 'Terminated' },
      usage: this.usage,
    } as const;
    this.inOrder(1500, () => {
      this.call = undefined;
      receiveMessage(this.world.run, { epoch: this.world.run.epoch, from: this.owner, reports: [ended] });
    });
  }

  private end(outcome: ChildOutcome) {
    this.hasEnded = true;
    this.call = undefined;
    this.tell({ type: 'ended', outcome, usage: outcome.kind === 'done' ? undefined : this.usage });
    this.send();
  }

  private send() {
    if (this.outbox.length === 0) return;
    const { world } = this;
    const message: ChildReports = {
      epoch: world.run.epoch,
      from: this.owner,
      number: ++this.messages,
      reports: this.outbox.splice(0),
    };
    const signal = () => receiveMessage(world.run, message);
    const update = () => world.update(message, (reply) => this.receive(reply));
    const lostUpdate = () => world.update(message, () => undefined);
    if (world.random.chance(0.2)) return this.inOrder(50, signal);
    if (!world.happens('lostUpdate')) return this.inOrder(50, update);

    if (world.random.chance(0.5)) {
      // Its worker dies, and the next one repeats the task.
      this.inOrder(50, lostUpdate);
      this.inOrder(6000, update);
    } else {
      // It takes too long, and may yet arrive after the signal that takes its place.
      world.after(
        this.deliveredAt - Math.min(this.deliveredAt, world.run.now) + world.random.between(1, 8000),
        lostUpdate,
      );
      this.inOrder(4000, signal);
    }
  }

  private inOrder(longestMs: number, deliver: () => void) {
    const { random, run } = this.world;
    this.deliveredAt = Math.max(this.deliveredAt, run.now) + random.between(1, longestMs);
    this.world.after(this.deliveredAt - run.now, deliver);
  }
}
