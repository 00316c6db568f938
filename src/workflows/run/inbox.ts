import { CancellationScope, defineSignal, setDefaultSignalHandler, setHandler } from '@temporalio/workflow';
import { messageOf, oneLine } from '../../domain/text.ts';
import { NO_SUCH_SIGNAL, reportsEnvelope, type SignalName, SIGNALS } from '../../domain/user-signals.ts';
import type { ChildReports } from '../../domain/workflow-messages.ts';
import { applyReports } from '../../scheduler/child-reports.ts';
import { notice, type RunState } from '../../scheduler/run-state.ts';
import { steer } from '../../scheduler/user-signals.ts';
import { INTERNAL, reportSignal, SIGNAL_DESCRIPTIONS } from '../signals.ts';

type Message = (run: RunState) => void;

/** Everything that happens to a run waits here, so that its state changes in one place and in order. */
export class Inbox {
  cancelled = false;
  stopRequested = false;
  private readonly messages: Message[] = [];

  constructor() {
    for (const [name, description] of Object.entries(SIGNAL_DESCRIPTIONS) as [SignalName, string][]) {
      setHandler(defineSignal<[unknown]>(name), (payload) => this.receive(name, payload), { description });
    }
    setHandler(reportSignal, (reports) => this.post((run) => receiveReports(run, reports)), {
      description: INTERNAL,
    });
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

  private receive(name: SignalName, payload: unknown): void {
    if (name === 'stop' && SIGNALS.stop.safeParse(payload).success) this.stopRequested = true;
    this.post((run) => steer(run, name, payload));
  }
}

/** The Web UI offers this signal to people too. Only one that has a child's envelope can be a child's mistake. */
function receiveReports(run: RunState, reports: ChildReports): void {
  if (run.patches.includes('fail-on-internal-errors') && !reportsEnvelope.safeParse(reports).success)
    notice(run, 'ignored', `Ignored report: ${INTERNAL}`);
  else applyReports(run, reports);
}
