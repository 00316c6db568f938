import type { Landing, StoryCommit } from '../../../src/domain/workflow-messages.ts';

/** The integration branch, which knows better than the run what has landed. */
export class Branch {
  tip = 'base';
  readonly commits: StoryCommit[] = [];

  move(from: string, { tip, stories }: Landing) {
    if (this.tip === tip) return;
    if (this.tip !== from) throw new Error(`${tip} was proven on ${from}, and the branch is at ${this.tip}`);
    const twice = stories.find(({ commit }) => this.commits.some((other) => other.commit === commit));
    if (twice) throw new Error(`${twice.commit} lands twice`);
    this.tip = tip;
    this.commits.push(...stories);
  }

  has(story: string) {
    return this.commits.some(({ id }) => id === story);
  }
}
