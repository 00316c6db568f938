import { Refusal } from '../../domain/refusal.ts';
import { hasOpenRun } from '../../evidence/stored-runs.ts';
import { git, lines } from '../../repository/git/git.ts';
import { listLanded } from '../../repository/git/landed-stories.ts';
import { RefMoved } from '../../repository/git/refs.ts';
import { storyRefName } from '../../repository/git/user-refs.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import type { Leftover } from './types.ts';

type Refs = [ref: string, commit: string][];

export async function leftoverRefs(
  repo: OpenRepository,
  { unlanded }: { unlanded: boolean },
): Promise<Leftover[]> {
  const repository = repo.git;
  const { work, attempts, former, setAside, proven } = repository.refs;
  // Work that a run saves from here on is either not listed, or no longer where its deletion expects it.
  const listed = [...(await repository.refs.read(work, attempts, former, setAside))];
  const tip = (await repository.refs.read(proven)).get(proven);
  const stories = tip ? await listLanded(repository, tip, tip) : [];
  const finished = new Set([
    ...stories.filter(({ reverted }) => !reverted).map(storyRefName),
    // Unlike a story, a revision that was reverted is not made again.
    ...stories.flatMap((story) => story.revisions.map((revision) => storyRefName({ ...story, revision }))),
  ]);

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
      await git(['rev-list', '--objects', '--disk-usage', '--stdin'], { ...repository.clone.inUser, input }),
    );
    return {
      what: `${what} of ${repo.branch}`,
      bytes,
      reason,
      ...(goes && { remove: () => remove(repo, refs) }),
    };
  }

  const leftovers =
    spent.length > 0 ? [await leftover('attempts', spent, 'their stories have landed', true)] : [];
  const inUse = await hasOpenRun(repo.project);
  const why = inUse
    ? 'not landed, and a run is open'
    : unlanded
      ? 'not landed'
      : 'not landed; --unlanded removes it';
  for (const [what, refs] of groups) leftovers.push(await leftover(what, refs, why, unlanded && !inUse));
  return leftovers;
}

async function remove({ git: repository }: OpenRepository, refs: Refs): Promise<void> {
  try {
    await repository.refs.update(refs.map(([ref, from]) => ({ ref, from, to: null })));
  } catch (error) {
    if (!(error instanceof RefMoved)) throw error;
    throw new Refusal({
      cause: 'A run changed the saved work while it was being cleaned, so that was left alone.',
      remedy: 'Clean again.',
    });
  }
}
