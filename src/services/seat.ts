// A seat has at most one living holder, and is free the moment that one dies.
// It is a folder of numbered files. The highest names the holder, and only one process can create the next.
import { rm, truncate } from 'node:fs/promises';
import path from 'node:path';
import { createAtomically, listFolder, readText, unlessMissing } from '../home/files.ts';
import { type Identity, isAlive } from '../jobs/identity.ts';

export interface Holder {
  identity: Identity;
}

export type Leave = () => Promise<void>;

/** Gives undefined if the seat is taken. */
export async function takeSeat(seat: string, holder: Holder): Promise<Leave | undefined> {
  for (;;) {
    const last = await lastTurn(seat);
    if (last.holder && isAlive(last.holder.identity)) return undefined;
    const turn = last.turn + 1;
    if (!(await createAtomically(turnFile(seat, turn), JSON.stringify(holder)))) continue;
    const turns = await listTurns(seat);
    // A process that was slow can create a number again that has been used and cleared away.
    if (Math.max(...turns) > turn) continue;
    await Promise.all(
      turns.filter((old) => old < turn).map((old) => rm(turnFile(seat, old), { force: true })),
    );
    return () => unlessMissing(truncate(turnFile(seat, turn)));
  }
}

/** Whoever took the seat last, alive or not. */
export async function lastHolder<T extends Holder>(seat: string): Promise<T | undefined> {
  return (await lastTurn(seat)).holder as T | undefined;
}

async function lastTurn(seat: string): Promise<{ turn: number; holder?: Holder }> {
  for (;;) {
    const turn = Math.max(...(await listTurns(seat)));
    if (turn === 0) return { turn };
    const text = await readText(turnFile(seat, turn));
    if (text !== undefined) return text ? { turn, holder: JSON.parse(text) as Holder } : { turn };
  }
}

async function listTurns(seat: string): Promise<number[]> {
  return [0, ...(await listFolder(seat)).filter((name) => /^[1-9]\d*$/.test(name)).map(Number)];
}

function turnFile(seat: string, turn: number): string {
  return path.join(seat, String(turn));
}
