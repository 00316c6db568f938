import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import type { CallEnding } from '../domain/call-result.ts';
import { count } from '../domain/text.ts';
import type { Conversation, ConversationHandler } from '../jobs/job.ts';
import type { AgentChannel, ConversationInput } from './adapter.ts';
import { adapterOf } from './adapters/index.ts';
import { Recorder } from './call-record.ts';
import { fault } from './provider-errors.ts';
import { exceeds, pricedUsage, type ReportedUsage } from './usage.ts';

const HANDSHAKE_MS = 60_000;
/** Some CLIs wait without end for a server that never answers. */
const SILENCE_MS = 10 * 60_000;
/** Time for a CLI that has finished to save its session and exit. */
const EXIT_MS = 5000;

/** Talks to an agent's CLI from inside the job's runner, so that the conversation outlives the worker. */
export const attend: ConversationHandler = (conversation) => new AgentConversation(conversation).run();

class AgentConversation implements AgentChannel {
  readonly call: ConversationInput;
  readonly stdin: AgentChannel['stdin'];
  readonly stdout = new PassThrough();
  private readonly conversation: Conversation;
  private readonly recorder: Recorder;
  private readonly runningTools = new Set<string>();
  private toolCalls = 0;
  private phase: 'handshake' | 'working' | 'over' = 'handshake';
  private deadline: NodeJS.Timeout | undefined;

  constructor(conversation: Conversation) {
    this.call = conversation.input as ConversationInput;
    this.stdin = conversation.stdin;
    this.conversation = conversation;
    this.recorder = new Recorder(conversation);
  }

  async run(): Promise<void> {
    const exited = this.listen();
    this.setDeadline(HANDSHAKE_MS, () => this.stop());
    try {
      this.conclude(await adapterOf(this.call.agent).converse?.(this));
      await exited;
    } finally {
      clearTimeout(this.deadline);
      await this.recorder.flush();
    }
  }

  began(sessionId: string): void {
    this.recorder.update({ sessionId });
    if (this.phase === 'handshake') this.phase = 'working';
    this.watchForSilence();
  }

  said(text: string): void {
    this.recorder.log('text', text);
  }

  noticed(text: string): void {
    this.recorder.log('notice', text);
  }

  toolBegan(id: string, description: string): void {
    this.recorder.log('tool', description);
    this.runningTools.add(id);
    const { agent } = this.call;
    if (agent.maxTurns && !adapterOf(agent).limitsTurns && ++this.toolCalls > agent.maxTurns)
      this.stop({ kind: 'failed', why: `The agent reached its limit of ${count(agent.maxTurns, 'turn')}.` });
  }

  toolEnded(id: string): void {
    if (this.runningTools.delete(id)) this.checkAllowance();
  }

  spent(total: ReportedUsage): void {
    this.recorder.update({ spent: total });
  }

  checkAllowance(): void {
    const { agent, prices, allowance } = this.call;
    if (exceeds(pricedUsage(this.recorder.record.spent, agent, prices), allowance))
      this.stop({ kind: 'capped' });
  }

  giveUpAfter(ms: number, outcome: CallEnding): void {
    if (this.phase !== 'over') this.setDeadline(ms, () => this.stop(outcome));
  }

  /** Reads to the end whatever the adapter does, so that the CLI never blocks on a full pipe. */
  private async listen(): Promise<void> {
    const { stdout } = this.conversation;
    // A CLI that dies at once never reads its prompt. Its exit tells the rest.
    this.stdin.on('error', () => undefined);
    stdout.on('data', (chunk: Buffer) => {
      this.watchForSilence();
      if (this.phase !== 'over' && this.stdout.writable) this.stdout.write(chunk);
    });
    await once(stdout, 'end');
    this.stdout.end();
  }

  private watchForSilence(): void {
    if (this.phase !== 'working') return;
    this.setDeadline(SILENCE_MS, () => {
      if (this.runningTools.size === 0) this.stop(fault('transient', 'The provider has stopped answering.'));
    });
  }

  private conclude(outcome: CallEnding | undefined): void {
    if (this.phase === 'over') return;
    if (outcome?.kind === 'fault') return this.stop(outcome);
    this.phase = 'over';
    this.recorder.update({ outcome });
    this.stdin.end();
    this.setDeadline(EXIT_MS, () => this.end());
  }

  private stop(outcome?: CallEnding): void {
    if (this.phase === 'over') return;
    this.phase = 'over';
    if (outcome?.kind === 'fault') this.noticed(outcome.fault.message);
    this.recorder.update({ outcome });
    this.end();
  }

  private end(): void {
    clearTimeout(this.deadline);
    this.recorder.update({ endedByAttendant: true });
    this.conversation.end();
  }

  private setDeadline(ms: number, act: () => void): void {
    clearTimeout(this.deadline);
    this.deadline = setTimeout(act, ms);
  }
}
