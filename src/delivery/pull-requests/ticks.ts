// Git takes changes to neighbouring lines for a conflict, so two open pull requests must not tick such lines.
// A tick that has to be left out goes with a later pull request.
import type { TickableBacklog } from '../../domain/story.ts';
import type { PullRequestRecord } from '../../repository/records/pull-requests.ts';

/** The first and the last line that differ, by file. */
type ChangedLines = Map<string, [first: number, last: number]>;

/** The stories that were merged without their ticks, and still are. */
export function owedTicks(pullRequests: PullRequestRecord[]): string[] {
  const merged = pullRequests.filter(({ state }) => state === 'merged');
  const ticked = new Set(merged.flatMap(({ ticks }) => ticks));
  return [...new Set(merged.flatMap(({ stories }) => stories))].filter((id) => !ticked.has(id));
}

/** Those of the wanted stories that can be ticked without a conflict with the ticks that are `taken`. */
export async function freeTicks(
  backlog: TickableBacklog,
  read: (path: string) => Promise<Buffer | undefined>,
  { wanted, taken }: { wanted: string[]; taken: string[] },
): Promise<string[]> {
  const linesOf = async (id: string): Promise<ChangedLines> => {
    const story = backlog.stories.find((each) => each.id === id);
    const lines: ChangedLines = new Map();
    for (const [file, after] of story ? await backlog.tick(story, true, read) : [])
      lines.set(file, differingLines(String((await read(file)) ?? ''), String(after)));
    return lines;
  };
  const others = await Promise.all(taken.map(linesOf));
  const free: string[] = [];
  for (const id of wanted) {
    const own = await linesOf(id);
    if (!others.some((other) => areNeighbours(own, other))) free.push(id);
  }
  return free;
}

function differingLines(before: string, after: string): [number, number] {
  const [old, now] = [before.split('\n'), after.split('\n')];
  const first = old.findIndex((line, index) => line !== now[index]);
  const last = old.findLastIndex((line, index) => line !== now[index + now.length - old.length]);
  // Lines that are only added have both ends in one place.
  const ends = [first < 0 ? old.length : first, last];
  return [Math.min(...ends), Math.max(...ends)];
}

function areNeighbours(one: ChangedLines, other: ChangedLines): boolean {
  return [...one].some(([file, [first, last]]) => {
    const [from = Infinity, to = -Infinity] = other.get(file) ?? [];
    return first <= to + 1 && from <= last + 1;
  });
}
