import { CancellationScope, defineSignal, setDefaultSignalHandler, setHandler } from '@temporalio/workflow';
import { hearReports } from '../../domain/run/reports.ts';
import { notice, type RunState } from '../../domain/run/state.ts';
import { steer } from '../../domain/run/steering.ts';
import { type SignalName, SIGNALS } from '../../domain/signals.ts';
import { messageOf, oneLine } from '../../domain/text.ts';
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
    setHandler(reportSignal, (reports) => this.post((run) => hearReports(run, reports)), {
      description: INTERNAL,
    });
    setDefaultSignalHandler((name) => {
      this.post((run) => notice(run, 'ignored', oneLine(`Ignored ${name}: there is no such signal`)));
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

  deliverTo(run: RunState): void {
    for (const message of this.messages.splice(0)) {
      try {
        message(run);
      } catch (error) {
        // A signal stays in the history, so one that throws would stall the run for good.
        notice(run, 'ignored', oneLine(`Ignored a signal: ${messageOf(error)}`));
      }
    }
  }

  private receive(name: SignalName, payload: unknown): void {
    if (name === 'stop' && SIGNALS.stop.safeParse(payload).success) this.stopRequested = true;
    this.post((run) => steer(run, name, payload));
  }
}
