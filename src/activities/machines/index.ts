// The activities by which a story works on another machine. src/workflows/child/other-machine.ts calls them.
import { log } from '@temporalio/activity';
import { hostname } from 'node:os';
import type { RunView } from '../../domain/run-view.ts';
import { messageOf } from '../../domain/text.ts';
import type { EvidenceFile } from '../../domain/workflow-messages.ts';
import type { Activities } from '../index.ts';
import { withHeartbeat } from '../step.ts';
import type { OtherMachine, RemoteCall } from './other-machine.ts';
import type { RunMachine } from './run-machine.ts';
import type { RemoteStory } from './transfers.ts';

export type WorkerActivities = ReturnType<typeof withMachineActivities>;

/** Every worker serves its own project's runs. Only `tidemill worker`, with `remote` set, takes stories of others. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- this is what defines `WorkerActivities`
export function withMachineActivities(
  usual: Activities,
  runMachine: RunMachine,
  machine: OtherMachine | undefined,
) {
  const onOtherMachine = <Result>(work: (machine: OtherMachine) => Promise<Result>): Promise<Result> =>
    withHeartbeat(() => {
      if (!machine) throw new Error(`Start \`tidemill worker\` on ${hostname()} again, with \`remote\` set.`);
      return work(machine);
    });

  return {
    ...usual,
    closeRun: async (view: RunView) => {
      // What stays is cleared by the next run.
      await withHeartbeat(() => runMachine.clearTransfers(view)).catch(() => {
        log.warn('Transfers stay on the remote');
      });
      return usual.closeRun(view);
    },

    // On the run's machine. These names are in histories, so they stay when a method is renamed.
    placeStory: (remoteStory: RemoteStory, absent: string[]) =>
      withHeartbeat(() => runMachine.place(remoteStory, absent)),
    sendAdmission: (remoteStory: RemoteStory) => withHeartbeat(() => runMachine.sendStory(remoteStory)),
    sendSupplies: (remoteStory: RemoteStory, evidence: EvidenceFile[]) =>
      withHeartbeat(() => runMachine.sendStepInput(remoteStory, evidence)),
    collect: (remoteStory: RemoteStory, transfer: string) =>
      withHeartbeat(() => runMachine.collect(remoteStory, transfer)),

    // On the other machine.
    /** Gives the machine's name, or nothing if its worker no longer takes stories. */
    admit: (remoteStory: RemoteStory, transfer: string) =>
      withHeartbeat(async () => {
        await machine?.receiveStory(remoteStory, transfer).catch((cause: unknown) => {
          throw new Error(`On ${hostname()}: ${messageOf(cause)}`, { cause });
        });
        return machine && hostname();
      }),
    takeStep: (remoteStory: RemoteStory, transfer: string, remoteCall: RemoteCall) =>
      onOtherMachine((self) => self.take(remoteStory, transfer, remoteCall)),
    runErrand: (remoteCall: RemoteCall) => onOtherMachine((self) => self.run(remoteCall)),
    seeOff: (remoteStory: RemoteStory) => onOtherMachine((self) => self.endStory(remoteStory)),
  };
}
