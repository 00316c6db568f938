// A person finishes a story in one of Tidemill's worktrees, which is theirs until they hand it back.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { handOverSession } from '../agents/kept-sessions.ts';
import { commandJobsFolder } from '../delivery/run-checks.ts';
import { isOwnerOfStory, ownerOf } from '../domain/child-ids.ts';
import { describeOmission } from '../domain/omissions.ts';
import { Refusal } from '../domain/refusal.ts';
import type { RunView } from '../domain/run-view.ts';
import type { FiledStory } from '../domain/story.ts';
import { safeName } from '../domain/text.ts';
import { allowedBy } from '../gates/gate-input.ts';
import { mask } from '../jobs/mask.ts';
import { secretsIn } from '../jobs/secrets.ts';
import { refreshClone } from '../repository/git/copy-objects.ts';
import { readProvenTip } from '../repository/git/move-branch.ts';
import { recordsOf } from '../repository/records/open.ts';
import { updateRemarks } from '../repository/records/remarks.ts';
import { type HeldStory, lastSessions, takeovers } from '../repository/story-files.ts';
import { SetupFailure } from '../repository/worktrees/types.ts';
import type { OpenRepository } from '../settings/rules/open-repository.ts';
import { findAgent } from '../settings/rules/workflow-policy.ts';
import { pollUntil } from '../system/poll.ts';
import { ensureWorker } from '../temporal/worker-process.ts';
import { refuseInsideJob } from './inside-job.ts';
import { shellWord } from './report/format-values.ts';
import { type RunStart, type StartListener, startRun } from './run.ts';
import { describeRun, type LiveRun } from './runs/find-run.ts';
import { sendAmendment } from './signals/send-amendment.ts';
import { newSignal, type SignalResult, signalRun } from './signals/send-signal.ts';
import { findUnlandedStory } from './runs/unlanded-story.ts';

export interface Takeover {
  story: string;
  folder: string;
  /** A shell command that reopens the agent's session there, if it has one that can be reopened. */
  command: string | null;
  warnings: string[];
}

const HANDED_BACK = 'The person took the story over, and the work is now as they left it.';

/** Holds the story, so that no agent works on it, and gives a folder with its work. Asked again, it gives the same one. */
export async function takeOverStory(dir: string, id: string): Promise<Takeover> {
  refuseInsideJob('takeover');
  const { story, repo, live } = await findUnlandedStory(dir, id);
  const { project } = repo;
  const earlier = await takeovers.read(project, id);
  await takeovers.write(project, id, earlier ?? { story });
  if (live && !earlier?.work) {
    try {
      await endAgents(live, id);
      // It may have landed meanwhile.
      await findUnlandedStory(dir, id);
    } catch (error) {
      await takeovers.remove(project, id);
      throw error;
    }
  }

  const session = await lastSessions.read(project, story);
  const worktree = await repo.worktrees.lease(holderOf(id), session?.path);
  const warnings: string[] = [];
  if (!earlier?.work || !(await worktree.isPrepared())) {
    const tip = (await readProvenTip(repo.git)) ?? (await baseInClone(repo));
    const { work = { base: tip, commit: tip } } = (await repo.git.savedWork.latest(story)) ?? {};
    const scope = {
      folder: path.join(commandJobsFolder(project), `takeover-${randomUUID()}`),
      tries: 0,
      signal: new AbortController().signal,
    };
    await worktree.prepare(work.commit, work.base, scope).catch((error: unknown) => {
      if (!(error instanceof SetupFailure)) throw error;
      warnings.push(error.message);
    });
    await takeovers.write(project, id, { story, work });
  }
  const agent = session?.path === worktree.path ? findAgent(repo.settings, session.actor) : undefined;
  const { store } = await worktree.access(commandJobsFolder(project));
  const kept = { store, isConfined: Boolean(repo.settings.sandbox) };
  const words = agent && session && handOverSession(agent, kept, session.session.id);
  const command = words ? `cd ${shellWord(worktree.path)} && ${words.map(shellWord).join(' ')}` : null;
  return { story: id, folder: worktree.path, command, warnings };
}

/** Saves the folder as the story's work, and has the live run, or else a new one, prove it. */
export async function handBackStory(
  dir: string,
  { story: id, text }: { story: string; text?: string },
  listener: StartListener,
): Promise<SignalResult | RunStart> {
  refuseInsideJob('handback');
  const { story, repo, live, isPlanning, request } = await findUnlandedStory(dir, id);
  const held = await takeovers.read(repo.project, id);
  // An earlier `handback` may have saved the folder, and then been killed or refused.
  const { ready, said = [] } = (await repo.git.savedWork.latest(story))?.notes ?? {};
  const isSaved = ready && said.at(-1)?.startsWith(HANDED_BACK);
  const isAwaited = live?.view.asks.some((ask) => ask.kind === 'takeover' && ask.story === id);
  if (!held && !isSaved && !isAwaited)
    throw new Refusal({
      cause: `${id} is not taken over.`,
      remedy: `\`tidemill takeover ${shellWord(id)}\` gives you a folder with its work.`,
    });

  if (held?.work) {
    const words = text && mask(text, secretsIn(process.env));
    for (const line of await saveFolder(repo, story, { ...held, work: held.work }, words)) listener.say(line);
  }
  await takeovers.remove(repo.project, id);
  await repo.worktrees.release(holderOf(id));
  const result = live && (await signalRun(live, newSignal('handback', { story: id, text })));
  if (isPlanning) listener.say('The live run only plans, so that turn comes with `tidemill run`.');
  if (result && result.kind !== 'ignored') return result;
  listener.say(`The work on ${id} is saved.`);
  const start = await startRun(request, listener);
  // A live run that had left the story out has now taken it.
  return start.kind === 'joined' && start.amended?.kind === 'taken' ? start.amended : start;
}

/** Returns once the story's work is saved, and no agent is at it. */
async function endAgents(run: LiveRun, id: string): Promise<void> {
  const { link } = run;
  await ensureWorker(link.project, link.server);
  await sendAmendment(run, newSignal('takeover', { story: id }), Infinity);
  const isAtRest = ({ asks, children }: RunView): boolean =>
    asks.some(({ kind, story }) => kind === 'takeover' && story === id) ||
    !children.some((child) => isOwnerOfStory(ownerOf(child), id));
  const look = async (): Promise<boolean> => {
    await ensureWorker(link.project, link.server);
    const now = await describeRun(link);
    return !now?.live || isAtRest(now.view);
  };
  await pollUntil(look, { everyMs: 100, withinMs: Infinity });
}

/** Gives what was left out, for the person. */
async function saveFolder(
  repo: OpenRepository,
  story: FiledStory,
  held: Required<HeldStory>,
  text = '',
): Promise<string[]> {
  const { commits, savedWork } = repo.git;
  const { base } = held.work;
  const worktree = await repo.worktrees.lease(holderOf(story.id));
  if (!(await worktree.isPrepared()))
    return [`${worktree.path} is gone, so ${story.id} goes on from its saved work.`];

  const { tree: taken, omissions, leftOut } = await worktree.takeWork(allowedBy(story));
  await savedWork.keepAll(story, leftOut);
  const tree = repo.statusFiles.length > 0 ? await commits.restore(taken, base, repo.statusFiles) : taken;
  const earlier = (await savedWork.latest(held.story))?.notes;
  const remark = `${HANDED_BACK} ${text}`.trim();
  await savedWork.save(story, base, tree, {
    ...earlier,
    ready: true,
    summary: [earlier?.summary, text].filter(Boolean).join('\n\n'),
    lastFailure: undefined,
    beforeConflict: undefined,
    said: [...(earlier?.said ?? []), remark],
  });
  await updateRemarks(await recordsOf(repo.project), story, ({ said }) => ({
    said: [...new Set([...said, remark])],
  }));
  return omissions.map((omission) => `Left out: ${describeOmission(omission)}.`);
}

async function baseInClone({ git, baseCommit }: OpenRepository): Promise<string> {
  await refreshClone(git.clone, baseCommit);
  return baseCommit;
}

function holderOf(id: string): string {
  return `takeover/${safeName(id)}`;
}
