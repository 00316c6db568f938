import type { FiledStory } from '../domain/story.ts';
import type { LandedStory } from '../git/repository.ts';
import { storyKey } from '../records/reviewed.ts';
import type { RunFiles } from './workspace.ts';

export type Landed = LandedStory & { repository: string };

/** What the trailers on a run's integration branches say has landed. */
export class History {
  private readonly latest: Map<string, Landed>;

  private constructor(landed: Landed[]) {
    this.latest = new Map(landed.map((story) => [storyKey(story), story]));
  }

  /** A repository that `tips` leaves out is read at its proven tip. */
  static async read(run: RunFiles, tips: Record<string, string> = {}): Promise<History> {
    const perSite = (await run.allSites()).map(async ({ name, repository: { branch }, baseCommit }) => {
      const tip = tips[name] ?? (await branch.provenTip()) ?? baseCommit;
      return (await branch.landed(tip, baseCommit)).map((story) => ({ ...story, repository: name }));
    });
    return new History((await Promise.all(perSite)).flat());
  }

  /** The story's last landing, whether or not it was reverted. */
  of(story: FiledStory): Landed | undefined {
    return this.latest.get(storyKey(story));
  }

  holds(story: FiledStory): boolean {
    const landed = this.of(story);
    return landed !== undefined && !landed.reverted;
  }

  standing(): Landed[] {
    return [...this.latest.values()].filter(({ reverted }) => !reverted);
  }

  /** The story for its next attempt: one that was reverted says so, with the person's words. */
  briefed(story: FiledStory): FiledStory {
    const reverted = this.of(story)?.reverted;
    if (!reverted) return story;
    const said = reverted.text ? ` They said: ${reverted.text}` : '';
    const body = `${story.body}\n\nA person reverted an earlier implementation of this story.${said}`;
    return { ...story, body: body.trim() };
  }
}
