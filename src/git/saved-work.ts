import { z } from 'zod';
import type { FiledStory } from '../domain/story.ts';
import { safeName } from '../domain/text.ts';
import { lookUp } from './log.ts';
import { compareAndSwap, type RefUpdate } from './refs.ts';
import type { Handover, SavedWork } from './repository.ts';
import type { Store } from './store.ts';
import { bringIn, sendOut } from './transfer.ts';
import { shortId, storyRefName } from './user-refs.ts';

const handoverSchema = z.looseObject({
  ready: z.boolean(),
  summary: z.string(),
  plan: z
    .object({
      summary: z.string(),
      paths: z.array(z.string()),
      changesTests: z.array(z.object({ file: z.string(), why: z.string() })),
    })
    .optional(),
  lastFailure: z.string().optional(),
  beforeConflict: z.object({ base: z.string(), commit: z.string() }).optional(),
  actions: z.array(z.string()).optional(),
  said: z.array(z.string()).optional(),
});

export function openSavedWork({ clone, refs, commits }: Store): SavedWork {
  const workRef = (story: FiledStory): string => refs.work + storyRefName(story);
  const keep = (story: FiledStory, commit: string): RefUpdate => ({
    ref: `${refs.attempts}${storyRefName(story)}/${shortId(commit)}`,
    to: commit,
  });

  async function adopt(story: FiledStory, commit: string): Promise<void> {
    const ref = workRef(story);
    await compareAndSwap(async () => {
      const now = await refs.read(ref, refs.proven);
      const replaced = now.get(ref);
      if (replaced === commit) return;
      await sendOut(clone, commit, now.get(refs.proven));
      await refs.update([
        ...(replaced ? [keep(story, replaced)] : []),
        { ref, from: replaced ?? null, to: commit },
      ]);
    });
  }

  return {
    adopt,

    async save(story, base, tree, handover) {
      // JSON keeps every line of an agent's text behind a quote, where it cannot pass for a trailer.
      const commit = await commits.commit(
        tree,
        base,
        `Work on ${safeName(story.id)}\n\n${JSON.stringify(handover, null, 1)}\n`,
      );
      await adopt(story, commit);
      return { base, commit };
    },

    async latest(story) {
      const [saved] = await lookUp(clone.inUser, [workRef(story)]);
      const [base] = saved?.parents ?? [];
      if (!saved || !base) return undefined;
      await bringIn(clone, [saved.id]);
      return { work: { base, commit: saved.id }, handover: handoverIn(saved.message) };
    },

    abandon: (story) =>
      compareAndSwap(async () => {
        const ref = workRef(story);
        const commit = (await refs.read(ref)).get(ref);
        if (commit) await refs.update([keep(story, commit), { ref, from: commit, to: null }]);
      }),
  };
}

/** Work that a person put on the ref has no handover, and is still worth taking up. */
function handoverIn(message: string): Handover {
  try {
    return handoverSchema.parse(JSON.parse(message.slice(message.indexOf('\n\n'))));
  } catch {
    return { ready: false, summary: '' };
  }
}
