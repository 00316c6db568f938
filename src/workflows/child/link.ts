import {
  CancellationScope,
  condition,
  getExternalWorkflowHandle,
  setCurrentDetails,
  setHandler,
} from '@temporalio/workflow';
import type { ChildInput, Grant, Instruction, Report, Want, WantKind } from '../../domain/protocol.ts';
import { describeWait } from '../../domain/run/details.ts';
import { INTERNAL, instructionSignal, reportSignal } from '../signals.ts';

/** The workflow can go no further, for a reason that people will read. */
export class Halted extends Error {}

/** A child's line to the run. The run outlives its own executions, so the two talk by signal. */
export class Link {
  /** Each is called when a person wants the calls under way interrupted. */
  readonly interrupters = new Set<() => void>();

  private outbox: Report[] = [];
  private sending = false;
  private wants = 0;
  private readonly waits = new Map<number, string>();
  private readonly replies = new Map<number, Exclude<Instruction, { type: 'interrupt' }>>();

  constructor(private readonly input: ChildInput) {
    setHandler(instructionSignal, (instruction) => this.hear(instruction), { description: INTERNAL });
    void CancellationScope.nonCancellable(() => this.send());
  }

  tell(report: Report): void {
    this.outbox.push(report);
  }

  /** Waits until the run grants it. Throws `Halted` if the run never will. */
  async want<Kind extends WantKind>(want: Want<Kind>): Promise<Grant<Kind> & { id: number }> {
    const id = ++this.wants;
    this.tell({ type: 'want', id, want: want as Want });
    this.waits.set(id, describeWait(want as Want));
    this.showWaits();
    await condition(() => this.replies.has(id)).finally(() => {
      this.waits.delete(id);
      this.showWaits();
    });
    const reply = this.replies.get(id);
    this.replies.delete(id);
    if (reply?.type !== 'grant') throw new Halted(reply?.reason);
    return { ...(reply.grant as Grant<Kind>), id };
  }

  async flush(): Promise<void> {
    await condition(() => this.outbox.length === 0 && !this.sending);
  }

  private showWaits(): void {
    setCurrentDetails([...new Set(this.waits.values())].join('\n\n'));
  }

  private hear(instruction: Instruction | undefined): void {
    if (instruction?.type === 'interrupt') this.interrupters.forEach((listener) => listener());
    else if (instruction?.type) this.replies.set(instruction.id, instruction);
  }

  /** A condition is tested once the workflow has nothing else to do, so what is told together travels together. */
  private async send(): Promise<never> {
    const { runId, epoch, owner } = this.input;
    for (;;) {
      await condition(() => this.outbox.length > 0);
      const reports = this.outbox.splice(0);
      this.sending = true;
      // This fails only when the run has closed, and then the worker's reaper ends this workflow too.
      await getExternalWorkflowHandle(runId)
        .signal(reportSignal, { epoch, from: owner, reports })
        .catch(() => undefined);
      this.sending = false;
    }
  }
}
