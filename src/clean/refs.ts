import { Refusal } from '../domain/refusal.ts';
import { git, lines } from '../git/git.ts';
import { landed } from '../git/landed.ts';
import { RefMoved } from '../git/refs.ts';
import { storyRefName } from '../git/user-refs.ts';
import { hasOpenRun, type PinnedSite } from '../shipping/pinned.ts';
import type { Leftover } from './leftover.ts';

type Refs = [ref: string, commit: string][];

export async function leftoverRefs(
  site: PinnedSite,
  { unlanded }: { unlanded: boolean },
): Promise<Leftover[]> {
  const { store } = site;
  const { work, attempts, former, setAside, proven } = store.refs;
  // Work that a run saves from here on is either not listed, or no longer where its deletion expects it.
  const listed = [...(await store.refs.read(work, attempts, former, setAside))];
  const tip = (await store.refs.read(proven)).get(proven);
  const stories = tip ? await landed(store, tip, tip) : [];
  const finished = new Set(stories.filter(({ reverted }) => !reverted).map(storyRefName));

  const spent: Refs = [];
  const groups = new Map<string, Refs>();
  for (const entry of listed) {
    const [ref] = entry;
    const folder = [work, attempts].find((each) => ref.startsWith(each));
    const story = folder && ref.slice(folder.length).split('/')[0];
    const what = story ? `saved work ${story}` : ref.startsWith(former) ? 'former tips' : 'commits set aside';
    if (story && finished.has(story)) spent.push(entry);
    else groups.set(what, [...(groups.get(what) ?? []), entry]);
  }

  async function leftover(what: string, refs: Refs, reason: string, goes: boolean): Promise<Leftover> {
    const input = lines([...refs.map(([, commit]) => commit), ...(tip ? [`^${tip}`] : [])]);
    const bytes = Number(
      await git(['rev-list', '--objects', '--disk-usage', '--stdin'], { ...store.clone.inUser, input }),
    );
    return {
      what: `${what} of ${site.branch}`,
      bytes,
      reason,
      ...(goes && { remove: () => remove(site, refs) }),
    };
  }

  const leftovers =
    spent.length > 0 ? [await leftover('attempts', spent, 'their stories have landed', true)] : [];
  const inUse = await hasOpenRun(site.project);
  const why = inUse
    ? 'not landed, and a run is open'
    : unlanded
      ? 'not landed'
      : 'not landed; --unlanded removes it';
  for (const [what, refs] of groups) leftovers.push(await leftover(what, refs, why, unlanded && !inUse));
  return leftovers;
}

async function remove({ store }: PinnedSite, refs: Refs): Promise<void> {
  try {
    await store.refs.update(refs.map(([ref, from]) => ({ ref, from, to: null })));
  } catch (error) {
    if (!(error instanceof RefMoved)) throw error;
    throw new Refusal({
      cause: 'A run changed the saved work while it was being cleaned, so that was left alone.',
      remedy: 'Clean again.',
    });
  }
}
