// A machine that takes stories of another's run. It takes their steps with the usual activities, in a folder
// of its own that it fills from transfers.
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { StepId } from '../../domain/agent-call.ts';
import { safeName } from '../../domain/text.ts';
import { refreshClone } from '../../repository/git/copy-objects.ts';
import type { Records } from '../../repository/git/types.ts';
import { openUserRefs, storyRefName } from '../../repository/git/user-refs.ts';
import { planFileOf } from '../../repository/records/plans.ts';
import { REMARKS_FILE } from '../../repository/records/remarks.ts';
import { type OpenRepository, openUnderRules } from '../../settings/rules/open-repository.ts';
import { refuseBrokenSandbox } from '../../settings/rules/sandbox.ts';
import { readJsonFiles, writeJson } from '../../system/files.ts';
import { type Project, rulesFile, stepsFolder } from '../../system/home-layout.ts';
import { withMutex } from '../../system/mutex.ts';
import { closeWorkflow, markOpen } from '../clean-up.ts';
import { type Activities, type AnyStep, createActivities } from '../index.ts';
import { OpenRuns, type RunFiles, type RunRef } from '../run-files.ts';
import { ownerFolder, stepFolder } from '../step.ts';
import { Remote } from './git-remote.ts';
import { relocateRules } from './relocate-rules.ts';
import {
  evidenceIn,
  NOTES_FILE,
  savedWorkOf,
  takeOverWork,
  unpack,
  writeFiles,
} from './transfer-contents.ts';
import { type RemoteStory, Transfers } from './transfers.ts';

/** One of the usual activities, with its arguments. */
export interface RemoteCall {
  name: keyof Activities;
  step: StepId;
  input: unknown;
}

/** In a run's folder: the workflow id under which to ask whether it is live. */
export const RUN_ID_FILE = 'run-id.json';

export class OtherMachine {
  readonly openRuns: OpenRuns;
  readonly remote: Remote;
  private readonly activities: Activities;
  /** Has a file for each story that is on this machine. */
  private readonly storiesFolder: string;
  /** What the run's machine has sent of its records, by path. */
  private readonly records = new Map<string, string | undefined>();

  constructor(project: Project, remote: string) {
    // A folder of its own keeps these runs apart from any that are started on this machine.
    const own = { ...project, folder: path.join(project.folder, 'guest') };
    this.openRuns = new OpenRuns(own, (...args) => this.openRepo(...args));
    this.storiesFolder = path.join(own.folder, 'visits');
    this.remote = new Remote(remote, project.root);
    this.activities = createActivities(this.openRuns);
  }

  async receiveStory(remoteStory: RemoteStory, transfer: string): Promise<void> {
    const { project } = this.openRuns;
    const { rules, story, tip, work, keptPlan } = await new Transfers(this.remote, remoteStory, 'story').open(
      transfer,
    );
    const pinned = rulesFile(project, remoteStory.rules);
    const relocated = relocateRules(rules, project.root);
    if (!existsSync(pinned)) await refuseBrokenSandbox(relocated);
    await writeJson(pinned, relocated);
    const known = await this.openRuns.run(remoteStory);
    const run =
      known.ref.rules === remoteStory.rules
        ? known
        : await this.openRuns.load({ ...known.ref, rules: remoteStory.rules });
    if (run !== known) await this.openRuns.adopt(run);
    // Only the run's machine can tell whether it still holds, and has.
    this.records.set(planFileOf(story), keptPlan && JSON.stringify({ ...keptPlan, tip }));
    await writeJson(path.join(run.folder, RUN_ID_FILE), remoteStory.runId);
    await Promise.all([markOpen(run), run.saveStories([story])]);
    await writeJson(this.remoteStoryFile(remoteStory), remoteStory);
    const repo = await run.repository();
    const { clone } = repo.git;
    await withMutex(`refresh ${clone.gitDir}`, () => refreshClone(clone, tip));
    await takeOverWork(repo, story, work);
  }

  /** Takes one step between two transfers. `parcel` is the id of the one that it sends back. */
  async take(
    remoteStory: RemoteStory,
    transfer: string,
    remoteCall: RemoteCall,
  ): Promise<{ result: unknown; parcel: string }> {
    const run = await this.openRuns.run(remoteStory);
    const { tip, notes, remarks, exhibits } = await new Transfers(this.remote, remoteStory, 'step').open(
      transfer,
    );
    this.records.set(NOTES_FILE, notes).set(REMARKS_FILE, remarks);
    await unpack(await run.repository(), tip);
    await writeFiles(run, stepsFolder(run.project, remoteStory.epoch), exhibits);
    const result = await this.run(remoteCall);
    return { result, parcel: await this.sendResult(remoteStory, stepFolder(run, remoteCall.step)) };
  }

  run({ name, step, input }: RemoteCall): Promise<unknown> {
    return (this.activities[name] as AnyStep)(step, input);
  }

  /** Ends a story's jobs, and hands back all that it has done. */
  async endStory(remoteStory: RemoteStory): Promise<string> {
    await closeWorkflow(this.openRuns, remoteStory);
    return this.sendResult(remoteStory, ownerFolder(await this.openRuns.run(remoteStory), remoteStory.owner));
  }

  remoteStories(): Promise<RemoteStory[]> {
    return readJsonFiles(this.storiesFolder);
  }

  /** For a story whose workflow has closed. Unless it has landed, its work stays on refs in this clone. */
  async close(remoteStory: RemoteStory, hasLanded: boolean): Promise<void> {
    await closeWorkflow(this.openRuns, remoteStory);
    if (hasLanded) {
      const run = await this.openRuns.run(remoteStory);
      const { story, repo } = await run.story(remoteStory.story);
      const refs = await openUserRefs(repo.git.clone, workBranchOf(remoteStory));
      await this.remote.forget(refs.work + storyRefName(story));
      await this.remote.forget(refs.attempts + storyRefName(story));
    }
    await rm(this.remoteStoryFile(remoteStory), { force: true });
  }

  private async sendResult(remoteStory: RemoteStory, folder: string): Promise<string> {
    const run = await this.openRuns.run(remoteStory);
    const { story, repo } = await run.story(remoteStory.story);
    const [{ work, commits }, files] = await Promise.all([savedWorkOf(repo, story), evidenceIn(run, folder)]);
    return new Transfers(this.remote, remoteStory, 'result').send(
      { work, files, folder: run.folder },
      commits,
    );
  }

  /** Work is saved under a branch name of the run's own, and the records are for the run's own machine to write. */
  private async openRepo({ project, rules, ref }: RunFiles, name: string): Promise<OpenRepository> {
    const pinned = rules.repositories[name];
    if (!pinned) throw new Error(`This machine has no repository ${name}`);
    const repositories = { [name]: { ...pinned, branch: workBranchOf(ref) } };
    const repo = await openUnderRules(project, { ...rules, repositories }, name);
    const records: Records = {
      read: (file) => Promise.resolve(this.records.get(file)),
      update: () => Promise.resolve(),
    };
    return { ...repo, branch: pinned.branch, git: { ...repo.git, records } };
  }

  private remoteStoryFile({ epoch, owner }: RemoteStory): string {
    return path.join(this.storiesFolder, `${safeName(`${epoch}-${owner}`)}.json`);
  }
}

/** The branch under whose name a run's work is saved here, apart from that of any other run. */
function workBranchOf({ epoch }: RunRef): string {
  return `guest-${epoch}`;
}
