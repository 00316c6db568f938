import {
  ApplicationFailure,
  CancellationScope,
  defineSignal,
  setDefaultSignalHandler,
  setDefaultUpdateHandler,
  setHandler,
} from '@temporalio/workflow';
import { messageOf, oneLine } from '../../domain/text.ts';
import { NO_SUCH_SIGNAL, reportsEnvelope, type SignalName, SIGNALS } from '../../domain/user-signals.ts';
import type { ChildReports, RequestReply } from '../../domain/workflow-messages.ts';
import { closeUpdate, receiveMessage } from '../../scheduler/child-messages.ts';
import { notice } from '../../scheduler/decisions.ts';
import type { RunState } from '../../scheduler/run-state.ts';
import { steer } from '../../scheduler/user-signals.ts';
import { INTERNAL, reportSignal, SIGNAL_DESCRIPTIONS } from '../signals.ts';

type Message = (run: RunState) => void;

/** Everything that happens to a run waits here, so that its state changes in one place and in order. */
export class Inbox {
  cancelled = false;
  stopRequested = false;
  private readonly messages: Message[] = [];
  /** The updates that have been delivered, each waiting for the run's next decision. */
  private readonly updates: Message[] = [];

  constructor() {
    for (const [name, description] of Object.entries(SIGNAL_DESCRIPTIONS) as [SignalName, string][]) {
      setHandler(defineSignal<[unknown]>(name), (payload) => this.receive(name, payload), { description });
    }
    setHandler(reportSignal, (reports) => this.post((run) => receiveReports(run, reports)), {
      description: INTERNAL,
    });
    // The Web UI's timeline shows an update by its name alone, so each is named after what it says.
    setDefaultUpdateHandler((_, reports) => this.receiveUpdate(reports as ChildReports));
    setDefaultSignalHandler((name) => {
      this.post((run) => notice(run, 'ignored', oneLine(`Ignored ${name}: ${NO_SUCH_SIGNAL}`)));
    });
    CancellationScope.current().cancelRequested.catch(() => {
      this.cancelled = true;
      this.receive('stop', { now: true, by: 'a cancellation' });
    });
  }

  post(message: Message): void {
    this.messages.push(message);
  }

  isEmpty(): boolean {
    return this.messages.length === 0;
  }

  /**
   * An error here is Tidemill's own, and may have left the state half changed. It fails the workflow task, which
   * `status` and the Web UI show, and a corrected worker can go on from there.
   */
  deliverTo(run: RunState): void {
    for (const message of this.messages.splice(0)) {
      try {
        message(run);
      } catch (error) {
        if (run.patches.includes('fail-on-internal-errors')) throw error;
        notice(run, 'ignored', oneLine(`Ignored a signal: ${messageOf(error)}`));
      }
    }
  }

  /** Lets the updates return, with what the run has decided. */
  reply(run: RunState): void {
    for (const update of this.updates.splice(0)) update(run);
  }

  private receiveUpdate(reports: ChildReports): Promise<RequestReply | undefined> {
    if (!reportsEnvelope.safeParse(reports).success)
      throw ApplicationFailure.nonRetryable(
        'People steer a run by signals. Its updates are internal to Tidemill.',
      );
    return new Promise((resolve) => {
      this.post((run) => {
        receiveMessage(run, reports, 'update');
        this.updates.push((decided) => resolve(closeUpdate(decided, reports)));
      });
    });
  }

  private receive(name: SignalName, payload: unknown): void {
    if (name === 'stop' && SIGNALS.stop.safeParse(payload).success) this.stopRequested = true;
    this.post((run) => steer(run, name, payload));
  }
}

/** The Web UI offers this signal to people too. Only one that has a child's envelope can be a child's mistake. */
function receiveReports(run: RunState, reports: ChildReports): void {
  if (run.patches.includes('fail-on-internal-errors') && !reportsEnvelope.safeParse(reports).success)
    notice(run, 'ignored', `Ignored report: ${INTERNAL}`);
  else receiveMessage(run, reports);
}
