import { existsSync } from 'node:fs';
import path from 'node:path';
import type { StepId } from '../domain/agent-call.ts';
import { MachineFault } from '../domain/machine-fault.ts';
import type { Rules } from '../domain/rules.ts';
import { type FiledStory, HOME_REPOSITORY } from '../domain/story.ts';
import { safeName } from '../domain/text.ts';
import type { EvidenceFile } from '../domain/workflow-messages.ts';
import type { Records } from '../repository/git/types.ts';
import { type OpenRepository, openUnderRules } from '../settings/rules/open-repository.ts';
import { loadRules } from '../settings/rules/stored-rules.ts';
import { createAtomically, readJson, readJsonFiles, readText, writeJson } from '../system/files.ts';
import { amendedRulesFile, type Project, runFolder, storiesFolder } from '../system/home-layout.ts';
import { readProject } from '../system/projects.ts';
import { isInPlace } from '../system/repository-id.ts';
import { RunningSteps } from './running-steps.ts';

export type RunRef = Pick<StepId, 'rules' | 'epoch'>;
type RepositoryOpener = (run: RunFiles, name: string) => Promise<OpenRepository>;

/** What a worker's activities share: its project, and what it has opened of each run. */
export class OpenRuns {
  readonly running = new RunningSteps();
  private readonly runs = new Map<string, RunFiles>();

  constructor(
    public project: Project,
    private readonly open: RepositoryOpener = (run, name) => openUnderRules(run.project, run.rules, name),
  ) {}

  /** Every step obeys the run's latest rules, whichever its workflow started with. */
  async run({ rules: first, epoch }: RunRef): Promise<RunFiles> {
    const known = this.runs.get(epoch);
    if (known && (await known.isInPlace())) return known;
    // Any command that is given in a repository that has moved notes where it is now.
    this.project = (await readProject(this.project.folder)) ?? this.project;
    const rules = (await readJson<string>(amendedRulesFile(this.project, epoch))) ?? first;
    const loaded = await this.load({ rules, epoch });
    const meanwhile = this.runs.get(epoch);
    const run = meanwhile && meanwhile !== known ? meanwhile : loaded;
    this.runs.set(epoch, run);
    return run;
  }

  /** The run as it would be under these rules. */
  async load(ref: RunRef): Promise<RunFiles> {
    return new RunFiles(this.project, ref, await loadRules(this.project, ref.rules), this.open);
  }

  /** Puts it in the place of the run that steps have seen so far. */
  async adopt(run: RunFiles): Promise<void> {
    await writeJson(amendedRulesFile(this.project, run.ref.epoch), run.ref.rules);
    this.runs.set(run.ref.epoch, run);
  }

  forget(epoch: string): void {
    this.runs.delete(epoch);
  }
}

/** One run's rules, repositories, stories and evidence files. */
export class RunFiles {
  readonly folder: string;
  private readonly root: string;
  private readonly repos = new Map<string, Promise<OpenRepository>>();
  private readonly pinned: Map<string, FiledStory>;

  constructor(
    readonly project: Project,
    readonly ref: RunRef,
    readonly rules: Rules,
    private readonly open: RepositoryOpener,
  ) {
    this.folder = runFolder(project, ref.epoch);
    this.root = rules.repositories[HOME_REPOSITORY]?.root ?? project.root;
    this.pinned = new Map(
      rules.backlog.stories.map((story) => [story.id, { ...story, backlog: rules.backlog.path }]),
    );
  }

  /** Whether the user's repository is where the rules say. */
  async isInPlace(): Promise<boolean> {
    const { repository } = this.project;
    return existsSync(this.root) && (!repository || (await isInPlace(repository)));
  }

  async repository(name = HOME_REPOSITORY): Promise<OpenRepository> {
    if (!(await this.isInPlace())) {
      const message = `The repository is no longer at ${this.root}. If you moved it, run \`tidemill run\` in its new place.`;
      throw new MachineFault(message, { outage: { kind: 'repository-missing' } });
    }
    const repo = this.repos.get(name) ?? this.open(this, name);
    this.repos.set(name, repo);
    repo.catch(() => this.repos.delete(name));
    return repo;
  }

  repositories(): Promise<OpenRepository[]> {
    return Promise.all(Object.keys(this.rules.repositories).map((name) => this.repository(name)));
  }

  async records(): Promise<Records> {
    return (await this.repository()).git.records;
  }

  async findStory(id: string): Promise<FiledStory | undefined> {
    return (await readJson<FiledStory>(this.storyFile(id))) ?? this.pinned.get(id);
  }

  /** The story with the repository that it is about. */
  async story(id: string): Promise<{ story: FiledStory; repo: OpenRepository }> {
    const story = await this.findStory(id);
    if (!story) throw new Error(`This run has no story ${id}`);
    return { story, repo: await this.repository(story.repository) };
  }

  stories(ids: string[]): Promise<FiledStory[]> {
    return Promise.all(ids.map(async (id) => (await this.story(id)).story));
  }

  /** The stories that the run has added or read again. */
  addedStories(): Promise<FiledStory[]> {
    return readJsonFiles(storiesFolder(this.project, this.ref.epoch));
  }

  async saveStories(stories: FiledStory[]): Promise<void> {
    await Promise.all(stories.map((story) => writeJson(this.storyFile(story.id), story)));
  }

  /** Saves those of which the run has no version of its own, such as a revision that is under way. */
  async keepStories(stories: FiledStory[]): Promise<void> {
    await Promise.all(
      stories.map((story) => createAtomically(this.storyFile(story.id), JSON.stringify(story))),
    );
  }

  /** The text of these evidence files, each once. */
  async read(evidence: (EvidenceFile | undefined)[] = []): Promise<string> {
    const files = evidence.flatMap((file) => (file ? [path.join(this.folder, path.join('/', file))] : []));
    const texts = await Promise.all(files.map(readText));
    return [...new Set(texts.map((text) => text?.trim()).filter(Boolean))].join('\n\n');
  }

  private storyFile(id: string): string {
    return path.join(storiesFolder(this.project, this.ref.epoch), `${safeName(id)}.json`);
  }
}
