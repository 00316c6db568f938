// The activities by which a story works on another machine. src/workflows/child/host.ts calls them.
import { hostname } from 'node:os';
import { log } from '@temporalio/activity';
import type { Activities } from '../activities/index.ts';
import { attended } from '../activities/step.ts';
import type { Exhibit } from '../domain/protocol.ts';
import { messageOf } from '../domain/text.ts';
import type { RunView } from '../domain/view.ts';
import type { Errand, Guest } from './guest.ts';
import type { Visit } from './parcels.ts';
import type { RunHost } from './run-host.ts';

export type HostActivities = ReturnType<typeof withHostActivities>;

/** Every worker hosts the runs of its own project. Only `tidemill worker`, with `remote` set, is a guest too. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- this is what defines `HostActivities`
export function withHostActivities(usual: Activities, host: RunHost, guest: Guest | undefined) {
  const asGuest = <Result>(work: (guest: Guest) => Promise<Result>): Promise<Result> =>
    attended(() => {
      if (!guest) throw new Error(`Start \`tidemill worker\` on ${hostname()} again, with \`remote\` set.`);
      return work(guest);
    });

  return {
    ...usual,
    closeRun: async (view: RunView) => {
      // What stays is cleared by the next run.
      await attended(() => host.clearParcels(view)).catch(() => {
        log.warn('Parcels stay on the remote');
      });
      return usual.closeRun(view);
    },

    placeStory: (visit: Visit, absent: string[]) => attended(() => host.place(visit, absent)),
    sendAdmission: (visit: Visit) => attended(() => host.sendAdmission(visit)),
    sendSupplies: (visit: Visit, exhibits: Exhibit[]) => attended(() => host.sendSupplies(visit, exhibits)),
    collect: (visit: Visit, parcel: string) => attended(() => host.collect(visit, parcel)),

    /** Gives the machine's name, or nothing if its worker is no longer a guest. */
    admit: (visit: Visit, parcel: string) =>
      attended(async () => {
        await guest?.admit(visit, parcel).catch((cause: unknown) => {
          throw new Error(`On ${hostname()}: ${messageOf(cause)}`, { cause });
        });
        return guest && hostname();
      }),
    takeStep: (visit: Visit, parcel: string, errand: Errand) =>
      asGuest((self) => self.take(visit, parcel, errand)),
    runErrand: (errand: Errand) => asGuest((self) => self.run(errand)),
    seeOff: (visit: Visit) => asGuest((self) => self.seeOff(visit)),
  };
}
