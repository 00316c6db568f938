import { setTimeout as sleep } from 'node:timers/promises';
import { findCommit, resolveBase } from '../../repository/git/user-checkout.ts';
import type { OpenRuns, RunRef } from '../run-files.ts';

const POLL_MS = 1000;
/** A base on a remote has to be fetched. */
const FETCH_MS = 60_000;

/** Returns once a repository's base is no longer where it was last seen. */
export async function awaitBaseMove(
  openRuns: OpenRuns,
  ref: RunRef,
  seen: Record<string, string>,
  signal: AbortSignal,
): Promise<{ repository: string; commit: string }> {
  const lookedAt = new Map<string, number>();
  for (;;) {
    const { rules } = await openRuns.run(ref);
    for (const [repository, { root, base, baseCommit }] of Object.entries(rules.repositories)) {
      let commit = await findCommit(root, `refs/heads/${base}`).catch(() => undefined);
      if (!commit && Date.now() - (lookedAt.get(repository) ?? 0) >= FETCH_MS) {
        lookedAt.set(repository, Date.now());
        // A remote that is out of reach has not moved.
        commit = await resolveBase(root, base).catch(() => undefined);
      }
      if (commit && commit !== (seen[repository] ?? baseCommit)) return { repository, commit };
    }
    await sleep(POLL_MS, undefined, { signal });
  }
}
