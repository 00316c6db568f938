import type { FiledStory } from '../domain/story.ts';
import type { StoryKey } from '../repository/git/commit-message.ts';
import { listLanded } from '../repository/git/landed-stories.ts';
import { readProvenTip } from '../repository/git/move-branch.ts';
import type { LandedStory } from '../repository/git/types.ts';
import { storyKey } from '../repository/records/story-key.ts';
import type { OpenRepository } from '../settings/rules/open-repository.ts';
import type { RunFiles } from './run-files.ts';

export type Landed = LandedStory & { repository: string };

/** What the trailers on a run's integration branches say has landed. */
export class LandedStories {
  private readonly latest: Map<string, Landed>;

  private constructor(landed: Landed[]) {
    this.latest = new Map(landed.map((story) => [storyKey(story), story]));
  }

  /** A repository that `tips` leaves out is read at its proven tip. */
  static async read(run: RunFiles, tips: Record<string, string> = {}): Promise<LandedStories> {
    const perRepository = (await run.repositories()).map(async (repo) => {
      const tip = tips[repo.name] ?? (await provenTipOf(repo));
      const landed = await listLanded(repo.git, tip, repo.baseCommit);
      return landed.map((story) => ({ ...story, repository: repo.name }));
    });
    return new LandedStories((await Promise.all(perRepository)).flat());
  }

  /** The story's last landing, whether or not it was reverted. */
  of(story: StoryKey): Landed | undefined {
    return this.latest.get(storyKey(story));
  }

  holds(story: StoryKey): boolean {
    const landed = this.of(story);
    return landed !== undefined && !landed.reverted;
  }

  /** The story, marked done if it has landed. */
  withStatus(story: FiledStory): FiledStory {
    return this.holds(story) ? { ...story, status: { state: 'done' } } : story;
  }

  unreverted(): Landed[] {
    return [...this.latest.values()].filter(({ reverted }) => !reverted);
  }

  /** The story for its next attempt: one that was reverted says so, with the person's words. */
  withRevertNote(story: FiledStory): FiledStory {
    const reverted = this.of(story)?.reverted;
    if (!reverted) return story;
    const said = reverted.text ? ` They said: ${reverted.text}` : '';
    const body = `${story.body}\n\nA person reverted an earlier implementation of this story.${said}`;
    return { ...story, body: body.trim() };
  }
}

export async function provenTipOf({ git, baseCommit }: OpenRepository): Promise<string> {
  return (await readProvenTip(git)) ?? baseCommit;
}
