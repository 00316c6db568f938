// All that passes between two machines is a parcel: a commit with one JSON file, whose parents are the commits
// that travel with it. Its id goes through Temporal, so nothing else on the remote can pass for it.
import { inTurn } from '../concurrency/turns.ts';
import type { StoryInput } from '../domain/protocol.ts';
import { safeName } from '../domain/text.ts';
import { git } from '../git/git.ts';
import { readRefs } from '../git/refs.ts';
import { digest } from '../home/files.ts';
import { HOSTS_REFS, type Remote } from './remote.ts';

/** A story's workflow, working on another machine than the run's. */
export type Visit = Pick<StoryInput, 'runId' | 'rules' | 'epoch' | 'owner' | 'story'>;

const FILE = 'parcel.json';

/** The refs of all runs that have had this workflow id, or those of one of them. */
export function parcelsFolder(runId: string, epoch?: string): string {
  return `${HOSTS_REFS}parcels/${digest(runId, 8)}/${epoch ? `${safeName(epoch)}/` : ''}`;
}

/** One direction of one visit. It has a ref to itself, so a machine can overwrite nothing of another's. */
export class Parcels<Content> {
  private readonly ref: string;

  constructor(
    private readonly remote: Remote,
    { runId, epoch, owner }: Visit,
    direction: 'out' | 'back',
  ) {
    this.ref = `${parcelsFolder(runId, epoch)}${safeName(owner)}/${direction}`;
  }

  /** Gives the parcel's id. One that would say the same as the last is not sent again. */
  send(content: Content, commits: string[]): Promise<string> {
    const { remote, ref } = this;
    const { where } = remote;
    return inTurn(ref, async () => {
      const blob = await git(['hash-object', '-w', '--stdin'], { ...where, input: JSON.stringify(content) });
      const tree = await git(['mktree'], { ...where, input: `100644 blob ${blob}\t${FILE}\n` });
      const last = (await readRefs(where, [ref])).get(ref);
      if (last && tree === (await git(['rev-parse', `${last}^{tree}`], where))) return last;
      // The last one may not have been opened yet, as when several judges sit at once.
      const id = await remote.commit(tree, [...new Set([...(last ? [last] : []), ...commits])], 'A parcel');
      await remote.push(id, ref);
      await git(['update-ref', ref, id], where);
      return id;
    });
  }

  /** Brings the parcel's commits into the checkout's repository, and gives what it says. */
  open(id: string): Promise<Content> {
    const { remote, ref } = this;
    return inTurn(ref, async () => {
      if ((await readRefs(remote.where, [ref])).get(ref) !== id) await remote.fetch(ref);
      const text = await git(['cat-file', 'blob', '--end-of-options', `${id}:${FILE}`], remote.where);
      return JSON.parse(text) as Content;
    });
  }
}
