import {
  ApplicationFailure,
  CancellationScope,
  condition,
  getExternalWorkflowHandle,
  patched,
  setCurrentDetails,
  setHandler,
} from '@temporalio/workflow';
import { messageOf } from '../../domain/text.ts';
import type {
  ChildInput,
  ChildReport,
  ChildRequest,
  Grant,
  Instruction,
  RequestKind,
} from '../../domain/workflow-messages.ts';
import { waitDetails } from '../../scheduler/web-ui-details.ts';
import { instructionSignal, INTERNAL, reportSignal } from '../signals.ts';

/** The workflow can go no further, for a reason that people will read. */
export class Halted extends Error {}

/** How a child talks to the run. The run outlives its own executions, so the two talk by signal. */
export class RunChannel {
  /** Each is called when a person wants the calls under way interrupted. */
  readonly interrupters = new Set<() => void>();

  private outbox: ChildReport[] = [];
  private sending = false;
  private failure?: ApplicationFailure;
  private requests = 0;
  private readonly waits = new Map<number, string>();
  private readonly replies = new Map<number, Exclude<Instruction, { type: 'interrupt' }>>();

  constructor(private readonly input: ChildInput) {
    setHandler(instructionSignal, (instruction) => this.receive(instruction), { description: INTERNAL });
    void CancellationScope.nonCancellable(() => this.send());
  }

  tell(report: ChildReport): void {
    this.outbox.push(report);
  }

  warn(text: string): void {
    this.tell({ type: 'notice', kind: 'warning', text });
  }

  inform(text: string): void {
    this.tell({ type: 'notice', kind: 'info', text });
  }

  /** Waits until the run grants it. Throws `Halted` if the run never will. */
  async request<Kind extends RequestKind>(want: ChildRequest<Kind>): Promise<Grant<Kind> & { id: number }> {
    const id = ++this.requests;
    this.tell({ type: 'want', id, want: want as ChildRequest });
    this.waits.set(id, waitDetails(want as ChildRequest));
    this.showWaits();
    await condition(() => this.replies.has(id) || this.failure !== undefined).finally(() => {
      this.waits.delete(id);
      this.showWaits();
    });
    if (this.failure) throw this.failure;
    const reply = this.replies.get(id);
    this.replies.delete(id);
    if (reply?.type !== 'grant') throw new Halted(reply?.reason);
    return { ...(reply.grant as Grant<Kind>), id };
  }

  async flush(): Promise<void> {
    await condition(() => this.outbox.length === 0 && !this.sending);
    if (this.failure) throw this.failure;
  }

  private showWaits(): void {
    setCurrentDetails([...new Set(this.waits.values())].join('\n\n'));
  }

  private receive(instruction: Instruction | undefined): void {
    if (instruction?.type === 'interrupt') this.interrupters.forEach((listener) => listener());
    else if (instruction?.type) this.replies.set(instruction.id, instruction);
  }

  /**
   * A child that cannot reach its run would wait for ever, so its workflow fails when it next needs the run. The
   * worker's termination watcher then saves its work, and tells the run if that is still live.
   */
  private fail(error: unknown): void {
    if (!patched('fail-on-lost-reports')) return;
    this.failure ??= ApplicationFailure.create({
      message: `A report did not reach the run: ${messageOf(error)}`,
      type: 'RunUnreachable',
    });
  }

  /** A condition is tested once the workflow has nothing else to do, so what is told together travels together. */
  private async send(): Promise<never> {
    const { runId, epoch, owner } = this.input;
    for (;;) {
      await condition(() => this.outbox.length > 0);
      const reports = this.outbox.splice(0);
      this.sending = true;
      await getExternalWorkflowHandle(runId)
        .signal(reportSignal, { epoch, from: owner, reports })
        .catch((error: unknown) => this.fail(error));
      this.sending = false;
    }
  }
}
