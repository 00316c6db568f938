// All that passes between two machines is a transfer: a commit with one JSON file, whose parents are the commits
// that are sent with it. Its id goes through Temporal, so nothing else on the remote can pass for it.
import { safeName } from '../../domain/text.ts';
import type { StoryInput } from '../../domain/workflow-messages.ts';
import { commitAsTidemill } from '../../repository/git/commit-identity.ts';
import { git } from '../../repository/git/git.ts';
import { readRefs } from '../../repository/git/refs.ts';
import { digest } from '../../system/files.ts';
import { withMutex } from '../../system/mutex.ts';
import { MACHINES_REFS, type Remote } from './git-remote.ts';
import type { TransferContents } from './transfer-contents.ts';

/** A story's workflow, working on another machine than the run's. */
export type RemoteStory = Pick<StoryInput, 'runId' | 'rules' | 'epoch' | 'owner' | 'story'>;

const FILE = 'parcel.json';

/** The refs of all runs that have had this workflow id, or those of one of them. */
export function transfersFolder(runId: string, epoch?: string): string {
  return `${MACHINES_REFS}parcels/${digest(runId, 8)}/${epoch ? `${safeName(epoch)}/` : ''}`;
}

/** One direction for one story. It has a ref to itself, so a machine can overwrite nothing of another's. */
export class Transfers<Kind extends keyof TransferContents> {
  private readonly ref: string;

  constructor(
    private readonly remote: Remote,
    { runId, epoch, owner }: RemoteStory,
    kind: Kind,
  ) {
    this.ref = `${transfersFolder(runId, epoch)}${safeName(owner)}/${kind === 'result' ? 'back' : 'out'}`;
  }

  /** Gives the transfer's id. One that would say the same as the last is not sent again. */
  send(content: TransferContents[Kind], commits: string[]): Promise<string> {
    const { remote, ref } = this;
    const { where } = remote;
    return withMutex(ref, async () => {
      const blob = await git(['hash-object', '-w', '--stdin'], { ...where, input: JSON.stringify(content) });
      const tree = await git(['mktree'], { ...where, input: `100644 blob ${blob}\t${FILE}\n` });
      const last = (await readRefs(where, [ref])).get(ref);
      if (last && tree === (await git(['rev-parse', `${last}^{tree}`], where))) return last;
      // The last one may not have been opened yet, as when several judges work at once.
      const parents = [...new Set([...(last ? [last] : []), ...commits])];
      const id = await commitAsTidemill(remote.where, {
        tree,
        parents,
        message: 'A transfer between machines\n',
      });
      await remote.push(id, ref);
      await git(['update-ref', ref, id], where);
      return id;
    });
  }

  /** Brings the transfer's commits into the checkout's repository, and gives what it says. */
  open(id: string): Promise<TransferContents[Kind]> {
    const { remote, ref } = this;
    return withMutex(ref, async () => {
      if ((await readRefs(remote.where, [ref])).get(ref) !== id) await remote.fetch(ref);
      const text = await git(['cat-file', 'blob', '--end-of-options', `${id}:${FILE}`], remote.where);
      return JSON.parse(text) as TransferContents[Kind];
    });
  }
}
