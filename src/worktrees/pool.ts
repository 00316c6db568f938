import path from 'node:path';
import { readSeat } from '../concurrency/seat.ts';
import { inTurn } from '../concurrency/turns.ts';
import { ownIdentity } from '../jobs/identity.ts';
import type { Context } from './context.ts';
import { isFor, isVacant, keepTrying, swapLease, takeSeat, type Lease, type Seat } from './leases.ts';
import { addPlace, listPlaces, type Place, type Pool } from './place.ts';
import { fingerprintsOf } from './setup-inputs.ts';
import { readState, saveState } from './state.ts';
import { abandonSetup } from './teardown.ts';
import type { CheckRequest } from './worktree.ts';

export interface Member {
  place: Place;
  seat: Seat;
}

export async function listMembers(folder: string, pool?: Pool): Promise<Member[]> {
  const places = (await listPlaces(folder)).filter((place) => !pool || place.pool === pool);
  return Promise.all(places.map(memberAt));
}

export function leaseForAgent(context: Context, holder: string, prefer?: string): Promise<Member> {
  return inTurn(`agent pool ${context.folder}`, async () => {
    for (;;) {
      const members = await listMembers(context.folder, 'agent');
      const held = members.find(({ seat }) => seat.lease?.holder === holder);
      if (held) return held;
      const free = members.filter(({ seat }) => !seat.lease);
      const chosen =
        free.find(({ place }) => place.path === prefer) ??
        (await mostReady(context, free)) ??
        (await addMember(context, 'agent'));
      const taken = await take(chosen, { lane: 'agent', holder });
      if (taken) return taken;
    }
  });
}

export async function leaseForCheck(context: Context, request: CheckRequest): Promise<Member> {
  const { lane, holder, scope } = request;
  const lease: Lease = { lane, holder, scope: scope.folder, watcher: ownIdentity() };
  // Whoever comes back to a running job goes past the queue, which may be waiting for that very worktree.
  const held = (await listMembers(context.folder, 'check')).find(({ seat }) => isFor(seat, scope.folder));
  const resumed = held && (await take(held, lease));
  if (resumed) return resumed;

  const attempt = (): Promise<Member | undefined> =>
    inTurn(`check pool ${context.folder}`, async () => {
      const chosen = await chooseForCheck(context, request);
      return chosen && take(chosen, lease);
    });
  return inTurn(`${lane} lane ${context.folder}`, () => keepTrying(attempt, scope.signal), scope.signal);
}

export async function release(folder: string, holder: string): Promise<void> {
  for (const { place, seat } of await listMembers(folder)) {
    if (!`${seat.lease?.holder ?? ''}/`.startsWith(`${holder}/`)) continue;
    const state = await readState(place);
    await abandonSetup(place, state);
    // The next holder must not take these files for its own work.
    await saveState(place, { ...state, prepared: undefined });
    await swapLease(seat);
  }
}

/** A crash between a check's last record and the end of its lease leaves that lease behind. */
export async function releaseScope(folder: string, scope: string): Promise<void> {
  for (const { seat } of await listMembers(folder, 'check')) if (isFor(seat, scope)) await swapLease(seat);
}

export async function take({ place, seat }: Member, lease: Lease): Promise<Member | undefined> {
  const taken = await takeSeat(seat, lease);
  return taken && { place, seat: taken };
}

/** An abandoned lease is taken last: a restarted worker may still come back for what its check left there. */
async function chooseForCheck(context: Context, { lane, commit }: CheckRequest): Promise<Member | undefined> {
  const members = await listMembers(context.folder, 'check');
  const inLane = members.filter(({ seat }) => seat.lease?.lane === lane);
  const isFull = inLane.length >= (lane === 'story' ? context.settings.checkConcurrency : 1);
  if (isFull && lane === 'story') return firstVacant(inLane);
  const free = members.filter(({ seat }) => !seat.lease);
  return (
    (await mostReady(context, free, commit)) ??
    (isFull ? await firstVacant(inLane) : undefined) ??
    addMember(context, 'check')
  );
}

async function firstVacant(members: Member[]): Promise<Member | undefined> {
  for (const member of members) if (await isVacant(member.seat)) return member;
  return undefined;
}

/** The one with the least set-up left to do. */
async function mostReady(context: Context, free: Member[], commit?: string): Promise<Member | undefined> {
  if (free.length < 2 || context.settings.setup.length === 0) return free[0];
  const states = await Promise.all(free.map(({ place }) => readState(place)));
  const done = states.map(({ steps }) => steps.map(({ fingerprint }) => fingerprint));
  const differ = new Set(done.map(String)).size > 1;
  const wanted =
    commit && differ
      ? fingerprintsOf(context.settings, await context.repository.commits.listFiles(commit))
      : done.flat();
  const scores = done.map((fingerprints) => fingerprints.filter((each) => wanted.includes(each)).length);
  return free[scores.indexOf(Math.max(...scores))];
}

async function addMember({ home, folder }: Context, pool: Pool): Promise<Member> {
  const place = await addPlace(home, folder, pool);
  return { place, seat: { folder: seatFolder(place), version: 0 } };
}

async function memberAt(place: Place): Promise<Member> {
  return { place, seat: await readSeat(seatFolder(place)) };
}

function seatFolder(place: Place): string {
  return path.join(place.records, 'lease');
}
