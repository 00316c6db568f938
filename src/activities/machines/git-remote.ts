import { commitAsTidemill } from '../../repository/git/commit-identity.ts';
import { git, gitList, type GitOptions } from '../../repository/git/git.ts';
import { readRefs } from '../../repository/git/refs.ts';

/** Everything that Tidemill writes on the remote is below this. */
export const MACHINES_REFS = 'refs/tidemill/hosts/';
const OFFERS = `${MACHINES_REFS}guests/`;

const PUSH = ['push', '--quiet', '--no-verify', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
const FETCH = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
const REFS_AT_ONCE = 200;

/** The git remote on which the machines meet. It is reached from the checkout, which has the credentials. */
export class Remote {
  readonly where: GitOptions;

  constructor(
    readonly name: string,
    root: string,
  ) {
    this.where = { cwd: root };
  }

  /** A machine's offer is a ref that is named after its task queue. */
  async offer(queue: string): Promise<void> {
    const tree = await git(['mktree'], this.where);
    const commit = await commitAsTidemill(this.where, { tree, message: 'A machine that takes stories\n' });
    await this.push(commit, OFFERS + queue);
  }

  /** The task queues of all machines that have ever offered, whether or not they are there today. */
  async offers(): Promise<string[]> {
    return (await this.list(OFFERS)).map((ref) => ref.slice(OFFERS.length));
  }

  async push(commit: string, ref: string): Promise<void> {
    await git([...PUSH, '--', this.name, `+${commit}:${ref}`], this.where);
  }

  async fetch(ref: string): Promise<void> {
    await git([...FETCH, '--refmap=', '--', this.name, `+${ref}:${ref}`], this.where);
  }

  /** Deletes the refs in this folder from the remote. It is asked only if the checkout has some of them too. */
  async clear(folder: string): Promise<void> {
    if ((await readRefs(this.where, [folder])).size === 0) return;
    const deletions = (await this.list(folder)).map((ref) => `:${ref}`);
    while (deletions.length > 0)
      await git([...PUSH, '--', this.name, ...deletions.splice(0, REFS_AT_ONCE)], this.where);
    await this.forget(folder);
  }

  /** Deletes the refs in this folder from the checkout alone. */
  async forget(folder: string): Promise<void> {
    const input = await git(['for-each-ref', '--format=delete %(refname)', folder], this.where);
    if (input) await git(['update-ref', '--stdin'], { ...this.where, input: `${input}\n` });
  }

  private async list(folder: string): Promise<string[]> {
    const rows = await gitList(['ls-remote', '--refs', '--', this.name, `${folder}*`], this.where);
    return rows.map((row) => row.slice(row.indexOf('\t') + 1)).filter((ref) => ref.startsWith(folder));
  }
}
