import fs from 'node:fs';
import { execa } from 'execa';
import type { GiteaRepository } from '../../test/support/gitea.ts';
import { personEnv } from '../../test/support/hosted-repository.ts';
import type { Comment, ForgeFacts } from './audit.ts';
import type { User } from './user.ts';
import { fileOf, revisionTask, type SoakStory, storyTask, tasksOf } from './workload.ts';

/** Plays the people and the CI on the forge: labels issues, reports green, asks for revisions and approves. */
export class Team {
  /** The tasks that each commit on the forge's `main` has added. */
  commits: string[][] = [];
  /** The tasks that it has seen in a pull request. */
  readonly proposed = new Set<string>();
  private readonly labelled: SoakStory[] = [];
  private readonly revised = new Set<SoakStory>();
  private readonly reviewedHeads = new Set<string>();
  private main = '';

  constructor(
    private readonly forge: GiteaRepository,
    private readonly stories: SoakStory[],
    private readonly user: User,
    /** For a clone of its own. */
    private readonly folder: string,
  ) {}

  async fileIssues() {
    fs.mkdirSync(this.folder);
    await this.git('init', '--quiet', '--bare');
    for (const { id, dependsOn } of this.stories)
      await this.forge.issue(`Build ${id}`, dependsOn ? `- **Dependencies:** #${dependsOn}` : '');
  }

  async labelFirst(count: number) {
    for (const story of this.stories.slice(this.labelled.length, count)) {
      await this.forge.label(story.id);
      this.labelled.push(story);
    }
  }

  /** Whether something that has been asked for is not merged yet. */
  get isWaiting() {
    const merged = this.commits.flat();
    return this.labelled.flatMap(tasksOf).some((task) => !merged.includes(task));
  }

  async isSatisfied() {
    if (this.labelled.length < this.stories.length || this.isWaiting) return false;
    return (await this.list('issues?state=open')).length === 0;
  }

  async look() {
    await this.readMain();
    for (const pull of await this.list('pulls?state=open')) await this.review(pull);
    const merged = this.commits.flat();
    for (const story of this.stories)
      if (story.revision === 'after-merge' && merged.includes(storyTask(story)))
        await this.askForRevision(story);
  }

  async facts(): Promise<ForgeFacts> {
    await this.readMain();
    const [issues, pulls]: ForgeFacts['issues' | 'pulls'][] = [[], []];
    for (const { number, state } of await this.list('issues?state=all&type=issues'))
      issues.push({ story: number, isOpen: state === 'open', comments: await this.commentsOn(number) });
    for (const pull of await this.list('pulls?state=all')) {
      const comments = [...(await this.commentsOn(pull.number)), ...(await this.repliesOn(pull.number))];
      pulls.push({ story: this.storyOf(pull).id, isOpen: pull.state === 'open', comments });
    }
    const tip = await this.git('grep', '-hE', '^(story|revision)-', 'main').catch(() => '');
    return { commits: this.commits, tip: tip.split('\n'), issues, pulls };
  }

  private async review(pull) {
    const { number, head } = pull;
    if (this.reviewedHeads.has(head.sha)) return;
    const story = this.storyOf(pull);
    // On Gitea an approval dismisses the earlier review, which then needs no answer.
    const awaitsAnswer = story.revision === 'review' && this.revised.has(story);
    if (awaitsAnswer && !(await this.commentsOn(number)).includes('answer')) return;
    this.reviewedHeads.add(head.sha);
    await this.forge.ci(head.sha, 'success');
    const { content } = await this.forge.call('GET', `contents/${fileOf(story)}?ref=${head.sha}`);
    for (const task of atob(content).trim().split('\n')) this.proposed.add(task);
    const wantsMore = story.revision === 'review' || story.revision === 'while-open';
    if (wantsMore && !this.proposed.has(revisionTask(story))) await this.askForRevision(story, number);
    else await this.forge.review(number, { verdict: 'approve', body: '' });
  }

  private async askForRevision(story: SoakStory, pull = 0) {
    if (this.revised.has(story)) return;
    this.revised.add(story);
    const body = `Add ${revisionTask(story)}`;
    if (story.revision !== 'review') return this.user.giveSoon('revise', String(story.id), body);
    const comments = [{ path: fileOf(story), line: 1, body }];
    await this.forge.review(pull, { verdict: 'request-changes', body: 'One thing is missing', comments });
  }

  private async readMain() {
    const { commit } = await this.forge.call('GET', 'branches/main');
    if (commit.id === this.main) return;
    this.main = commit.id;
    await this.git('fetch', '--quiet', this.forge.remote, 'main:main');
    const patches = (await this.git('log', '--no-merges', '--patch', '--format=%x00', 'main')).split('\0');
    this.commits = patches.map((patch) => [...new Set(patch.match(/(?<=^\+)(story|revision)-\d+$/gm))]);
  }

  private async commentsOn(number: number): Promise<Comment[]> {
    const comments = await this.forge.call('GET', `issues/${number}/comments`);
    return comments
      .filter(isBots)
      .map(({ body }) => /^<!-- tidemill (status|left-open)/.exec(body)?.[1] ?? 'answer');
  }

  private async repliesOn(number: number): Promise<Comment[]> {
    const replies: Comment[] = [];
    for (const { id } of await this.list(`pulls/${number}/reviews?`))
      for (const comment of await this.forge.call('GET', `pulls/${number}/reviews/${id}/comments`))
        if (isBots(comment)) replies.push('reply');
    return replies;
  }

  private storyOf({ head }) {
    return this.stories[Number(/-(\d+)-\w+$/.exec(head.label)![1]) - 1];
  }

  private async list(route: string) {
    const items = [];
    for (let page = 1; ; page++) {
      const more = await this.forge.call('GET', `${route}&page=${page}`);
      if (more.length === 0) return items;
      items.push(...more);
    }
  }

  private async git(...args: string[]) {
    return (await execa('git', args, { cwd: this.folder, env: personEnv('writer'), extendEnv: false }))
      .stdout;
  }
}

const isBots = ({ user }) => user.login === 'bot';
