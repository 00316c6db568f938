import { rolesOf, type Workload } from './workload.ts';

/**
 * How long the agent calls take when nothing else takes any time. A free slot goes to the call that Tidemill
 * would give it to: a review, else the longest remaining chain, else the story that began first.
 */
export function idealSeconds(workload: Workload, waves: string[][]): number {
  const { stories, slots, reviewSeconds } = workload;
  const chainOf = (id: string): number =>
    1 + Math.max(0, ...stories.filter(({ needs }) => needs.includes(id)).map((other) => chainOf(other.id)));
  const jobs = [
    ...stories.map(({ id, needs, seconds }) => ({
      id,
      needs,
      calls: rolesOf(workload).map((role) => seconds[role] ?? 0),
      chain: chainOf(id),
    })),
    ...waves.map((needs, at) => ({
      id: `wave ${at}`,
      needs,
      calls: [reviewSeconds ?? 0],
      chain: Number.MAX_VALUE,
    })),
  ].map((job) => ({ ...job, began: Number.MAX_VALUE, busyUntil: 0 }));

  for (let now = 0; ;) {
    const isDone = (id: string) =>
      jobs.some((job) => job.id === id && !job.calls.length && job.busyUntil <= now);
    const busy = jobs.filter(({ busyUntil }) => busyUntil > now);
    const [next] = jobs
      .filter(({ calls, needs, busyUntil }) => calls.length > 0 && busyUntil <= now && needs.every(isDone))
      .sort((a, b) => b.chain - a.chain || a.began - b.began);
    if (next && busy.length < slots) {
      next.began = Math.min(next.began, now);
      next.busyUntil = now + next.calls.shift()!;
    } else if (busy.length > 0) now = Math.min(...busy.map(({ busyUntil }) => busyUntil));
    else return now;
  }
}
