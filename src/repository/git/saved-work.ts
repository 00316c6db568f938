import * as z from 'zod';
import type { Work } from '../../domain/code-change.ts';
import type { FiledStory } from '../../domain/story.ts';
import { parseJson, safeName } from '../../domain/text.ts';
import type { Clone } from './clone.ts';
import { copyToClone, copyToUser } from './copy-objects.ts';
import { findObjects, readCommit } from './objects.ts';
import { compareAndSwap, readRef, type RefUpdate } from './refs.ts';
import type { Commits } from './types.ts';
import { shortId, storyRefName, type UserRefs } from './user-refs.ts';

export const planSchema = z.object({
  summary: z.string(),
  paths: z.array(z.string()),
  changesTests: z.array(z.object({ file: z.string(), why: z.string(), removes: z.boolean().optional() })),
});

const notesSchema = z.object({
  /** Whether the implementer finished and nothing has turned the work down since. */
  ready: z.boolean(),
  summary: z.string(),
  /** The implementer's subject for the commit. */
  subject: z.string().optional(),
  plan: planSchema.optional(),
  lastFailure: z.string().optional(),
  /** The work as it was before a conflict, which says what a resolution may remove. */
  beforeConflict: z.object({ base: z.string(), commit: z.string() }).optional(),
  /** What only a person can do, to be listed once it lands. */
  actions: z.array(z.string()).optional(),
  /** What people have said about the story. */
  said: z.array(z.string()).optional(),
});

/** What the next call, or the next run, is told along with the files. */
export type WorkNotes = z.infer<typeof notesSchema>;

/** Unlanded work, under refs/tidemill/ in the user's repository. */
export class SavedWork {
  constructor(
    private readonly clone: Clone,
    private readonly refs: UserRefs,
    private readonly commits: Commits,
  ) {}

  /** Commits the tree on `base` as the story's latest work. The work that it replaces keeps a ref of its own. */
  async save(story: FiledStory, base: string, tree: string, notes: WorkNotes): Promise<Work> {
    // JSON keeps every line of an agent's text behind a quote, where it cannot pass for a trailer.
    const message = `Work on ${safeName(story.id)}\n\n${JSON.stringify(notes, null, 1)}\n`;
    const commit = await this.commits.commit(tree, base, message);
    await this.adopt(story, commit);
    return { base, commit };
  }

  /** The same for work that is a commit already, such as what another machine has saved. */
  adopt(story: FiledStory, commit: string): Promise<void> {
    const ref = this.workRef(story);
    return compareAndSwap(async () => {
      const [latest, proven] = await findObjects(this.clone.inUser, [ref, this.refs.proven]);
      const replaced = latest?.id;
      if (replaced === commit) return;
      await copyToUser(this.clone, commit, proven?.id);
      const kept = replaced ? [this.keep(story, replaced)] : [];
      await this.refs.update([...kept, { ref, from: replaced ?? null, to: commit }]);
    });
  }

  async latest(story: FiledStory): Promise<{ work: Work; notes: WorkNotes } | undefined> {
    const [found] = await findObjects(this.clone.inUser, [`${this.workRef(story)}^{commit}`]);
    const saved = found && (await readCommit(this.clone.inUser, found.id));
    const [base] = saved?.parents ?? [];
    if (!saved || !base) return undefined;
    await copyToClone(this.clone, [saved.id]);
    return { work: { base, commit: saved.id }, notes: notesIn(saved.message) };
  }

  /** Keeps the latest work on a ref of its own, so that the story starts afresh. */
  abandon(story: FiledStory): Promise<void> {
    const ref = this.workRef(story);
    return compareAndSwap(async () => {
      const commit = await readRef(this.clone.inUser, ref);
      if (commit) await this.refs.update([this.keep(story, commit), { ref, from: commit, to: null }]);
    });
  }

  /** Keeps commits that are not the story's work beside its attempts. Gives the folder of those refs. */
  async keepAll(story: FiledStory, commits: string[]): Promise<string> {
    for (const commit of commits)
      await copyToUser(this.clone, commit, await readRef(this.clone.inUser, this.refs.proven));
    if (commits.length > 0)
      await this.refs.update([...new Set(commits)].map((commit) => this.keep(story, commit)));
    return this.attemptsFolder(story);
  }

  private attemptsFolder(story: FiledStory): string {
    return `${this.refs.attempts}${storyRefName(story)}/`;
  }

  private workRef(story: FiledStory): string {
    return this.refs.work + storyRefName(story);
  }

  private keep(story: FiledStory, commit: string): RefUpdate {
    return { ref: this.attemptsFolder(story) + shortId(commit), to: commit };
  }
}

/** Work that a person put on the ref has no notes, and is still worth taking up. */
function notesIn(message: string): WorkNotes {
  const written = parseJson(message.slice(message.indexOf('\n\n')));
  return notesSchema.loose().safeParse(written).data ?? { ready: false, summary: '' };
}
