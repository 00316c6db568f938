import path from 'node:path';
import type { Step } from '../domain/call.ts';
import type { Exhibit } from '../domain/protocol.ts';
import type { Rules } from '../domain/rules.ts';
import { type FiledStory, HOME_REPOSITORY } from '../domain/story.ts';
import { safeName } from '../domain/text.ts';
import type { Records } from '../git/repository.ts';
import { listFolder, readJson, readText, writeJson } from '../home/files.ts';
import { type Project, runFolder, storiesFolder } from '../home/layout.ts';
import { loadRules } from '../rules/store.ts';
import { openSite, type Site } from '../site/site.ts';
import { Underway } from './underway.ts';

export type RunRef = Pick<Step, 'rules' | 'epoch'>;
type SiteOpener = (run: RunFiles, name: string) => Promise<Site>;

/** What a worker's activities share: its project, and what it has opened of each run. */
export class Workspace {
  readonly underway = new Underway();
  private readonly runs = new Map<string, RunFiles>();

  constructor(
    readonly project: Project,
    private readonly open: SiteOpener = ({ rules }, name) => openSite(project, rules, name),
  ) {}

  async run({ rules, epoch }: RunRef): Promise<RunFiles> {
    const known = this.runs.get(epoch);
    if (known) return known;
    const loaded = await loadRules(this.project, rules);
    const run = this.runs.get(epoch) ?? new RunFiles(this.project, { rules, epoch }, loaded, this.open);
    this.runs.set(epoch, run);
    return run;
  }

  forget(epoch: string): void {
    this.runs.delete(epoch);
  }
}

/** One run's rules, repositories, stories and exhibits. */
export class RunFiles {
  readonly folder: string;
  private readonly sites = new Map<string, Promise<Site>>();
  private readonly pinned: Map<string, FiledStory>;

  constructor(
    readonly project: Project,
    readonly ref: RunRef,
    readonly rules: Rules,
    private readonly open: SiteOpener,
  ) {
    this.folder = runFolder(project, ref.epoch);
    this.pinned = new Map(
      rules.backlog.stories.map((story) => [story.id, { ...story, backlog: rules.backlog.path }]),
    );
  }

  site(name = HOME_REPOSITORY): Promise<Site> {
    const site = this.sites.get(name) ?? this.open(this, name);
    this.sites.set(name, site);
    site.catch(() => this.sites.delete(name));
    return site;
  }

  allSites(): Promise<Site[]> {
    return Promise.all(Object.keys(this.rules.repositories).map((name) => this.site(name)));
  }

  async records(): Promise<Records> {
    return (await this.site()).repository.records;
  }

  async findStory(id: string): Promise<FiledStory | undefined> {
    return (await readJson<FiledStory>(this.storyFile(id))) ?? this.pinned.get(id);
  }

  /** The story with the repository that it is about. */
  async story(id: string): Promise<{ story: FiledStory; site: Site }> {
    const story = await this.findStory(id);
    if (!story) throw new Error(`This run has no story ${id}`);
    return { story, site: await this.site(story.repository) };
  }

  /** The stories that the run has added or read again. */
  async addedStories(): Promise<FiledStory[]> {
    const folder = storiesFolder(this.project, this.ref.epoch);
    const names = (await listFolder(folder)).filter((name) => name.endsWith('.json'));
    const stories = await Promise.all(names.map((name) => readJson<FiledStory>(path.join(folder, name))));
    return stories.filter((story) => story !== undefined);
  }

  async keepStories(stories: FiledStory[]): Promise<void> {
    await Promise.all(stories.map((story) => writeJson(this.storyFile(story.id), story)));
  }

  /** The text of these exhibits, each once. */
  async read(exhibits: (Exhibit | undefined)[] = []): Promise<string> {
    const files = exhibits.flatMap((exhibit) =>
      exhibit ? [path.join(this.folder, path.join('/', exhibit))] : [],
    );
    const texts = await Promise.all(files.map(readText));
    return [...new Set(texts.map((text) => text?.trim()).filter(Boolean))].join('\n\n');
  }

  private storyFile(id: string): string {
    return path.join(storiesFolder(this.project, this.ref.epoch), `${safeName(id)}.json`);
  }
}
