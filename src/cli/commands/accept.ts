import { closeOnAccept } from '../../backlog/index.ts';
import type { Backlog } from '../../domain/story.ts';
import { namesOf } from '../../git/replay.ts';
import { findProject } from '../../rules/project.ts';
import { deliver } from '../../shipping/deliver.ts';
import { refuseOverlap } from '../../shipping/overlap.ts';
import { openPinned } from '../../shipping/pinned.ts';
import { failureOf } from '../../shipping/prove.ts';
import { destinationOf, openPullRequest, push, requireGh } from '../../shipping/publish.ts';
import { buildShipments, storiesIn, type Shipment } from '../../shipping/shipment.ts';
import type { Target } from '../../shipping/target.ts';
import { refuseInsideJob } from '../inside-job.ts';
import { print, tell } from '../output.ts';

export interface AcceptOptions {
  dir: string;
  stories?: string[];
  push?: boolean;
  pr?: boolean;
}

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export async function accept({
  dir,
  stories = [],
  push = false,
  pr = false,
}: AcceptOptions): Promise<number> {
  refuseInsideJob('accept');
  if (pr) requireGh();
  const { sites, backlog } = await openPinned(await findProject(dir));
  const shipments = await buildShipments({ sites, backlog, stories, publish: push || pr, warn: tell });
  if (shipments.length === 0) print('Nothing to accept: your branch has all that has landed.');

  // Whatever can be refused is refused before the checks, which may take long.
  for (const shipment of shipments)
    await (shipment.target ? refuseOverlap(shipment, shipment.target.head) : destinationOf(shipment.site));
  const code = await proveAll(shipments, backlog);
  if (code !== 0) return code;

  for (const shipment of shipments)
    await (shipment.target ? bringIn(shipment, shipment.target, backlog) : publish(shipment, pr));
  return 0;
}

async function proveAll(shipments: Shipment[], backlog: Backlog | undefined): Promise<number> {
  const interrupt = new AbortController();
  const stop = (): void => interrupt.abort();
  for (const signal of INTERRUPTS) process.once(signal, stop);
  try {
    for (const shipment of shipments.filter(({ proven }) => !proven)) {
      tell(`Checking ${namesOf(shipment.landings)} on ${shipment.target?.branch ?? shipment.site.base}.`);
      const failure = await failureOf(shipment, backlog, interrupt.signal);
      interrupt.signal.throwIfAborted();
      if (failure === undefined) continue;
      tell(
        `${failure}\nNothing was changed. \`tidemill run\` redoes the stories that no longer pass on your branch.`,
      );
      return 1;
    }
    return 0;
  } catch (error) {
    if (!interrupt.signal.aborted) throw error;
    tell('Stopped. Nothing was changed.');
    return 3;
  } finally {
    for (const signal of INTERRUPTS) process.off(signal, stop);
  }
}

async function bringIn(shipment: Shipment, target: Target, backlog: Backlog | undefined): Promise<void> {
  const { site, landings } = shipment;
  await deliver(shipment, target);
  const place = site.root === site.project.root ? '' : ` in ${site.root}`;
  print(`Accepted ${namesOf(landings)} into ${target.branch}${place}.`);
  if (!backlog) return;
  const ids = storiesIn(landings)
    .filter((story) => story.backlog === backlog.path)
    .map(({ id }) => id);
  for (const notice of await closeOnAccept({ root: site.project.root, backlog, ids })) tell(notice);
}

async function publish(shipment: Shipment, pr: boolean): Promise<void> {
  const destination = await destinationOf(shipment.site);
  const name = await push(shipment, destination);
  print(`Pushed ${namesOf(shipment.landings)} to ${destination.remote} as ${name}.`);
  if (pr) print(await openPullRequest(shipment, destination, name));
}
