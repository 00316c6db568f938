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
  ChildReports,
  ChildRequest,
  Grant,
  Instruction,
  RequestKind,
  RequestReply,
} from '../../domain/workflow-messages.ts';
import { waitDetails } from '../../scheduler/web-ui-details.ts';
import { localActivities } from '../activities.ts';
import { instructionSignal, INTERNAL, reportSignal } from '../signals.ts';

/** The workflow can go no further, for a reason that people will read. */
export class Halted extends Error {}

const REQUEST_NEWS: Partial<Record<RequestKind, string>> = { landing: 'ready to merge', move: 'proven' };

/**
 * How a child talks to the run, which outlives its own executions. What every story says goes as an update, which
 * takes a third of the events of a signal each way. All else, and a reply that has had to wait, is a signal.
 */
export class RunChannel {
  /** Each is called when a person wants the calls under way interrupted. */
  readonly interrupters = new Set<() => void>();

  private outbox: ChildReport[] = [];
  private sending = false;
  private failure?: ApplicationFailure;
  private sendsUpdates: boolean;
  private messages = 0;
  private requests = 0;
  private readonly waits = new Map<number, string>();
  private readonly replies = new Map<number, RequestReply>();

  constructor(
    private readonly input: ChildInput,
    private readonly name: string,
  ) {
    this.sendsUpdates = input.hasLocalActivities ?? false;
    setHandler(instructionSignal, (instruction) => this.receive(instruction), { description: INTERNAL });
    void CancellationScope.nonCancellable(() => this.send());
  }

  /**
   * For a workflow that is about to wait for several things at once. An update leaves before its workflow task is on
   * record, so a repeat of that task must say the same, and then it might not.
   */
  useSignalsOnly(): void {
    this.sendsUpdates = false;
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
    const { epoch, owner } = this.input;
    for (;;) {
      await condition(() => this.outbox.length > 0);
      const message = { epoch, from: owner, number: ++this.messages, reports: this.outbox.splice(0) };
      this.sending = true;
      const news = message.reports.map(newsIn);
      if (this.sendsUpdates && news.every(Boolean))
        await this.sendUpdate([this.name, news.at(-1)].join(' · '), message);
      else await this.sendSignal(message);
      this.sending = false;
    }
  }

  private async sendUpdate(name: string, message: ChildReports): Promise<void> {
    try {
      this.receive(await localActivities('tell the run').updateRun(this.input.runId, name, message));
    } catch {
      // The run is busy or gone, or the cluster has no updates. A signal waits in the run's history for as long as it must.
      await this.sendSignal(message);
    }
  }

  private async sendSignal(message: ChildReports): Promise<void> {
    await getExternalWorkflowHandle(this.input.runId)
      .signal(reportSignal, message)
      .catch((error: unknown) => this.fail(error));
  }
}

/**
 * What a report that may go as an update tells a person. Each is followed by an activity, a wait or the end, so a task
 * that is repeated sends at most one request.
 */
function newsIn(report: ChildReport): string | undefined {
  switch (report.type) {
    case 'want':
      return report.want.kind === 'turn' ? report.want.role : REQUEST_NEWS[report.want.kind];
    case 'step':
      return report.step;
    case 'spent':
      return 'its call has ended';
    case 'landed':
    case 'ended':
      return report.type;
    default:
      return undefined;
  }
}
