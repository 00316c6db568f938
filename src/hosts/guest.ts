// A machine that takes stories of another's run. It takes their steps with the usual activities, in a workspace
// of its own that it fills from parcels.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { closeWorkflow, markOpen } from '../activities/closing.ts';
import { type Activities, createActivities } from '../activities/index.ts';
import { ownerFolder, stepFolder } from '../activities/step.ts';
import { type RunFiles, type RunRef, Workspace } from '../activities/workspace.ts';
import { inTurn } from '../concurrency/turns.ts';
import type { Step } from '../domain/call.ts';
import { safeName } from '../domain/text.ts';
import type { Records } from '../git/repository.ts';
import { refresh } from '../git/transfer.ts';
import { openUserRefs, storyRefName } from '../git/user-refs.ts';
import { listFolder, readJson, writeJson } from '../home/files.ts';
import { type Project, rulesFile, stepsFolder } from '../home/layout.ts';
import { openSite, type Site } from '../site/site.ts';
import {
  type Admission,
  cloneOf,
  evidenceIn,
  NOTES_FILE,
  savedWorkOf,
  type Supplies,
  takeOverWork,
  unpack,
  writeFiles,
  type Yield,
} from './contents.ts';
import { movedRules } from './moved-rules.ts';
import { Parcels, type Visit } from './parcels.ts';
import { Remote } from './remote.ts';

/** One of the usual activities, with its arguments. */
export interface Errand {
  name: keyof Activities;
  step: Step;
  input: unknown;
}

/** In a run's folder: the workflow id under which to ask whether it is live. */
export const RUN_ID_FILE = 'run-id.json';

export class Guest {
  readonly workspace: Workspace;
  readonly remote: Remote;
  private readonly activities: Activities;
  private notes?: string;

  constructor(project: Project, remote: string) {
    // A folder of its own keeps these runs apart from any that are started on this machine.
    const own = { ...project, folder: path.join(project.folder, 'guest') };
    this.workspace = new Workspace(own, (...args) => this.openSite(...args));
    this.remote = new Remote(remote, project.root);
    this.activities = createActivities(this.workspace);
  }

  async admit(visit: Visit, parcel: string): Promise<void> {
    const { project } = this.workspace;
    const { rules, story, tip, work } = await new Parcels<Admission>(this.remote, visit, 'out').open(parcel);
    await writeJson(rulesFile(project, visit.rules), movedRules(rules, project.root));
    const run = await this.workspace.run(visit);
    await writeJson(path.join(run.folder, RUN_ID_FILE), visit.runId);
    await Promise.all([markOpen(run), run.keepStories([story])]);
    await writeJson(this.visitFile(visit), visit);
    const site = await run.site();
    const clone = await cloneOf(site);
    await inTurn(`refresh ${clone.gitDir}`, () => refresh(clone, tip));
    await takeOverWork(site, story, work);
  }

  /** Takes one step between two parcels. */
  async take(visit: Visit, parcel: string, errand: Errand): Promise<{ result: unknown; parcel: string }> {
    const run = await this.workspace.run(visit);
    const { tip, notes, exhibits } = await new Parcels<Supplies>(this.remote, visit, 'out').open(parcel);
    this.notes = notes;
    await unpack(await run.site(), tip);
    await writeFiles(run, stepsFolder(run.project, visit.epoch), exhibits);
    const result = await this.run(errand);
    return { result, parcel: await this.handBack(visit, stepFolder(run, errand.step)) };
  }

  run({ name, step, input }: Errand): Promise<unknown> {
    return (this.activities[name] as (step: Step, input: unknown) => Promise<unknown>)(step, input);
  }

  /** Ends a story's jobs, and hands back all that it has done. */
  async seeOff(visit: Visit): Promise<string> {
    await closeWorkflow(this.workspace, visit);
    return this.handBack(visit, ownerFolder(await this.workspace.run(visit), visit.owner));
  }

  async visits(): Promise<Visit[]> {
    const folder = path.join(this.workspace.project.folder, 'visits');
    const names = (await listFolder(folder)).filter((name) => name.endsWith('.json'));
    const visits = await Promise.all(names.map((name) => readJson<Visit>(path.join(folder, name))));
    return visits.filter((visit) => visit !== undefined);
  }

  /** For a story whose workflow has closed. Unless it has landed, its work stays on refs in this clone. */
  async close(visit: Visit, hasLanded: boolean): Promise<void> {
    await closeWorkflow(this.workspace, visit);
    if (hasLanded) {
      const run = await this.workspace.run(visit);
      const { story, site } = await run.story(visit.story);
      const refs = await openUserRefs(await cloneOf(site), shelfOf(visit));
      await this.remote.forget(refs.work + storyRefName(story));
      await this.remote.forget(refs.attempts + storyRefName(story));
    }
    await rm(this.visitFile(visit), { force: true });
  }

  private async handBack(visit: Visit, folder: string): Promise<string> {
    const run = await this.workspace.run(visit);
    const { story, site } = await run.story(visit.story);
    const [{ work, commits }, files] = await Promise.all([savedWorkOf(site, story), evidenceIn(run, folder)]);
    return new Parcels<Yield>(this.remote, visit, 'back').send({ work, files, folder: run.folder }, commits);
  }

  /** Work is saved on the run's shelf, and the records are for the run's own machine to write. */
  private async openSite({ project, rules, ref }: RunFiles, name: string): Promise<Site> {
    const pinned = rules.repositories[name];
    if (!pinned) throw new Error(`This machine has no repository ${name}`);
    const repositories = { [name]: { ...pinned, branch: shelfOf(ref) } };
    const site = await openSite(project, { ...rules, repositories }, name);
    const records: Records = {
      read: (file) => Promise.resolve(file === NOTES_FILE ? this.notes : undefined),
      update: () => Promise.resolve(),
    };
    return { ...site, branch: pinned.branch, repository: { ...site.repository, records } };
  }

  private visitFile({ epoch, owner }: Visit): string {
    return path.join(this.workspace.project.folder, 'visits', `${safeName(`${epoch}-${owner}`)}.json`);
  }
}

/** The branch under whose name a run's work is saved here, apart from that of any other run. */
function shelfOf({ epoch }: RunRef): string {
  return `guest-${epoch}`;
}
