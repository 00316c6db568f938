// The run's own machine. It alone decides what becomes of another machine's work: a transfer counts only once the
// story's live workflow has it collected, so a machine that was given up can change nothing when it returns.
import type { Client } from '@temporalio/client';
import type { StepRecord } from '../../domain/evidence.ts';
import type { Rules } from '../../domain/rules.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import type { EvidenceFile } from '../../domain/workflow-messages.ts';
import { recordFromReply } from '../../repository/records/from-reply.ts';
import { REMARKS_FILE } from '../../repository/records/remarks.ts';
import { takeovers } from '../../repository/story-files.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import { provenTipOf } from '../landed-stories.ts';
import type { OpenRuns, RunFiles, RunRef } from '../run-files.ts';
import { ownerFolder } from '../step.ts';
import { planThatHolds } from '../story/plans.ts';
import { type MachineChoice, MachineChooser } from './choose-machine.ts';
import { Remote } from './git-remote.ts';
import { NOTES_FILE, savedWorkOf, takeOverWork, type TextFiles, writeFiles } from './transfer-contents.ts';
import { type RemoteStory, Transfers, transfersFolder } from './transfers.ts';

export class RunMachine {
  private placement?: { epoch: string; chooser: MachineChooser };

  constructor(
    private readonly openRuns: OpenRuns,
    private readonly client: Client,
    private readonly queue: string,
  ) {}

  async place(remoteStory: RemoteStory, absent: string[]): Promise<MachineChoice> {
    const run = await this.openRuns.run(remoteStory);
    if (await takeovers.read(run.project, remoteStory.story)) return {};
    const remote = remoteOf(run);
    if (this.placement?.epoch !== remoteStory.epoch)
      this.placement = {
        epoch: remoteStory.epoch,
        chooser: new MachineChooser(this.client, remote, this.queue),
      };
    return this.placement.chooser.place(remoteStory, absent);
  }

  async sendStory(remoteStory: RemoteStory): Promise<string> {
    const run = await this.openRuns.run(remoteStory);
    const { story, repo } = await run.story(remoteStory.story);
    const [tip, { work, commits }] = await Promise.all([provenTipOf(repo), savedWorkOf(repo, story)]);
    const keptPlan = await planThatHolds(run, story, tip);
    const content = { rules: forOtherMachines(run.rules), story, tip, work, keptPlan };
    return new Transfers(remoteOf(run), remoteStory, 'story').send(content, [tip, ...commits]);
  }

  async sendStepInput(remoteStory: RemoteStory, wanted: EvidenceFile[]): Promise<string> {
    const run = await this.openRuns.run(remoteStory);
    const repo = await run.repository();
    const { records } = repo.git;
    const [tip, notes, remarks] = await Promise.all([
      provenTipOf(repo),
      records.read(NOTES_FILE),
      records.read(REMARKS_FILE),
    ]);
    const exhibits: TextFiles = {};
    for (const file of wanted) exhibits[file] = await run.read([file]);
    return new Transfers(remoteOf(run), remoteStory, 'step').send({ tip, notes, remarks, exhibits }, [tip]);
  }

  /** Stores what another machine has handed back, as if its steps had been taken here. */
  async collect(remoteStory: RemoteStory, transfer: string): Promise<void> {
    const run = await this.openRuns.run(remoteStory);
    const { story, repo } = await run.story(remoteStory.story);
    const { work, files, folder } = await new Transfers(remoteOf(run), remoteStory, 'result').open(transfer);
    await takeOverWork(repo, story, work);
    for (const [name, text] of Object.entries(files)) {
      if (!name.endsWith('/step.json')) continue;
      files[name] = text.replaceAll(inJson(folder), () => inJson(run.folder));
      await recordFromStep(repo, JSON.parse(text) as StepRecord);
    }
    await writeFiles(run, ownerFolder(run, remoteStory.owner), files);
  }

  /** Takes the transfers of this run off the remote, and any that earlier runs left. */
  async clearTransfers(ref: RunRef): Promise<void> {
    const run = await this.openRuns.run(ref);
    if (run.rules.settings.remote === undefined) return;
    await remoteOf(run).clear(transfersFolder(run.project.workflowId));
  }
}

function remoteOf({ rules, project }: RunFiles): Remote {
  if (rules.settings.remote === undefined) throw new Error('This run has no remote');
  return new Remote(rules.settings.remote, project.root);
}

/** A webhook's URL is a secret, and other machines neither notify nor work on other repositories. */
function forOtherMachines(rules: Rules): Rules {
  const home = rules.repositories[HOME_REPOSITORY];
  const settings = { ...rules.settings, notify: [] };
  return { ...rules, settings, repositories: home ? { [HOME_REPOSITORY]: { ...home, settings } } : {} };
}

/** Another machine cannot write the records, so what its agents note and defer is recorded from their replies. */
async function recordFromStep(repo: OpenRepository, record: StepRecord): Promise<void> {
  if (record.kind !== 'call' || record.ending !== 'replied') return;
  const { role, story = '', reply } = record;
  if (reply && reply.outcome !== 'question')
    await recordFromReply(repo.git.records, `${role} of ${story}`, reply, repo.settings.limits.notesBytes);
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
