// The run's own machine. It alone decides what becomes of a guest's work: a parcel counts only once the story's
// live workflow has it collected, so a guest that was given up can change nothing when it returns.
import type { Client } from '@temporalio/client';
import { masked, ownerFolder } from '../activities/step.ts';
import type { RunFiles, RunRef, Workspace } from '../activities/workspace.ts';
import type { StepRecord } from '../domain/evidence.ts';
import type { Exhibit } from '../domain/protocol.ts';
import type { Rules } from '../domain/rules.ts';
import { HOME_REPOSITORY } from '../domain/story.ts';
import { fileAsides } from '../records/asides.ts';
import type { Site } from '../site/site.ts';
import {
  type Admission,
  type Files,
  NOTES_FILE,
  savedWorkOf,
  type Supplies,
  takeOverWork,
  writeFiles,
  type Yield,
} from './contents.ts';
import { Parcels, parcelsFolder, type Visit } from './parcels.ts';
import { type Place, Placement } from './placement.ts';
import { Remote } from './remote.ts';

export class RunHost {
  private placement?: { epoch: string; of: Placement };

  constructor(
    private readonly workspace: Workspace,
    private readonly client: Client,
    private readonly queue: string,
  ) {}

  async place(visit: Visit, absent: string[]): Promise<Place> {
    const remote = remoteOf(await this.workspace.run(visit));
    if (this.placement?.epoch !== visit.epoch)
      this.placement = { epoch: visit.epoch, of: new Placement(this.client, remote, this.queue) };
    const { warning, ...place } = await this.placement.of.place(visit, absent);
    return { ...place, warning: warning && masked(warning) };
  }

  async sendAdmission(visit: Visit): Promise<string> {
    const run = await this.workspace.run(visit);
    const { story, site } = await run.story(visit.story);
    const [tip, { work, commits }] = await Promise.all([tipOf(site), savedWorkOf(site, story)]);
    const admission = { rules: forGuests(run.rules), story, tip, work };
    return new Parcels<Admission>(remoteOf(run), visit, 'out').send(admission, [tip, ...commits]);
  }

  async sendSupplies(visit: Visit, wanted: Exhibit[]): Promise<string> {
    const run = await this.workspace.run(visit);
    const site = await run.site();
    const [tip, notes] = await Promise.all([tipOf(site), site.repository.records.read(NOTES_FILE)]);
    const exhibits: Files = {};
    for (const exhibit of wanted) exhibits[exhibit] = await run.read([exhibit]);
    return new Parcels<Supplies>(remoteOf(run), visit, 'out').send({ tip, notes, exhibits }, [tip]);
  }

  /** Files what a guest has handed back, as if its steps had been taken here. */
  async collect(visit: Visit, parcel: string): Promise<void> {
    const run = await this.workspace.run(visit);
    const { story, site } = await run.story(visit.story);
    const { work, files, folder } = await new Parcels<Yield>(remoteOf(run), visit, 'back').open(parcel);
    await takeOverWork(site, story, work);
    for (const [name, text] of Object.entries(files)) {
      if (!name.endsWith('/step.json')) continue;
      files[name] = text.replaceAll(inJson(folder), () => inJson(run.folder));
      await fileAsidesOf(site, JSON.parse(text) as StepRecord);
    }
    await writeFiles(run, ownerFolder(run, visit.owner), files);
  }

  /** Takes the parcels of this run off the remote, and any that earlier runs left. */
  async clearParcels(ref: RunRef): Promise<void> {
    const run = await this.workspace.run(ref);
    if (run.rules.settings.remote === undefined) return;
    await remoteOf(run).clear(parcelsFolder(run.project.workflowId));
  }
}

function remoteOf({ rules, project }: RunFiles): Remote {
  if (rules.settings.remote === undefined) throw new Error('This run has no remote');
  return new Remote(rules.settings.remote, project.root);
}

async function tipOf({ repository, baseCommit }: Site): Promise<string> {
  return (await repository.branch.provenTip()) ?? baseCommit;
}

/** A webhook's URL is a secret, and guests neither notify nor work on other repositories. */
function forGuests(rules: Rules): Rules {
  const home = rules.repositories[HOME_REPOSITORY];
  const settings = { ...rules.settings, notify: [] };
  return { ...rules, settings, repositories: home ? { [HOME_REPOSITORY]: { ...home, settings } } : {} };
}

/** A guest cannot write the records, so what its agents note and defer is filed from their replies. */
async function fileAsidesOf(site: Site, record: StepRecord): Promise<void> {
  if (record.kind !== 'call' || record.ending !== 'replied') return;
  const { role, story = '', reply } = record;
  if (reply && reply.outcome !== 'question') await fileAsides(site, `${role} of ${story}`, reply);
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
