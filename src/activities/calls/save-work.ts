import type { WorkSnapshot } from '../../domain/agent-call.ts';
import type { Reply } from '../../domain/agent-reply.ts';
import type { Work } from '../../domain/code-change.ts';
import type { Rejection } from '../../domain/evidence.ts';
import { adviceOn, describeOmission, whereKept } from '../../domain/omissions.ts';
import { allowedBy } from '../../gates/gate-input.ts';
import type { WorkNotes } from '../../repository/git/saved-work.ts';
import type { TakenWork, Worktree } from '../../repository/worktrees/types.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import type { HookEvent } from '../hooks.ts';
import { masked, type RepositoryStep } from '../step.ts';
import { formatWork, hasFormatters } from './format-work.ts';
import type { PreparedCall } from './prepare-call.ts';

export interface SavedCall {
  work: WorkSnapshot;
  /** Set if the agent is to be told what was left out, before its work goes on. */
  note?: string;
  /** Set if the work cannot go on without what was left out. */
  rejection?: Rejection;
  /** For the report. */
  flags: string[];
}

const AGAIN =
  'Your folder is as you left it. Put this right, and then reply as before, for the whole of your work.';

/** Commits what a writing call left, however it ended. Of what is not taken, first the agent is told, and then the report. */
export async function saveWork(
  step: RepositoryStep,
  worktree: Worktree,
  prepared: PreparedCall,
  event: HookEvent,
  reply?: Reply,
): Promise<SavedCall> {
  const { order: request } = prepared;
  const { story } = await step.run.story(request.subject.id);
  const take = (): Promise<TakenWork> => worktree.takeWork(allowedBy(story));
  const isDone = reply?.outcome === 'ok';
  const formats = isDone && hasFormatters(step);
  // After a crash, what a formatter has done to other files must not pass for the agent's work.
  const { tree: left, omissions, leftOut } = await (formats ? step.oncePerTry('unformatted', take) : take());
  const refs = await step.repo.git.savedWork.keepAll(story, leftOut);

  const isFirstTime = isDone && omissions.length > 0 && !request.inPlace;
  const unstorable = omissions.find(({ kind }) => kind === 'unstorable');
  const snapshot = async (): Promise<string> => (await take()).tree;
  // For the same reason, none runs while the agent is to go on in these very files.
  const { tree, warnings } =
    formats && !isFirstTime
      ? await formatWork(step, worktree, { base: prepared.base, tree: left, event, snapshot })
      : { tree: left, warnings: [] };
  const work = await commitWork(step, prepared, tree, isFirstTime || unstorable ? undefined : reply);
  const advice = masked(adviceOn(omissions));
  if (isFirstTime) return { work, note: `${advice}\n\n${AGAIN}`, flags: [] };

  const flags = omissions.map((each) =>
    masked(
      `Left out of attempt ${request.attempt}: ${describeOmission(each)}.${leftOut.length > 0 ? whereKept(each, refs) : ''}`,
    ),
  );
  flags.push(...warnings);
  if (!isDone || !unstorable) return { work, flags };
  const summary = `The agent left ${describeOmission(unstorable)}`;
  return { work, flags, rejection: { kind: 'agent', summary, detail: advice } };
}

/** Saves it with all that a later run needs to take it up. */
async function commitWork(
  { run, repo }: RepositoryStep,
  { order: request, base }: PreparedCall,
  snapshot: string,
  reply?: Reply,
): Promise<WorkSnapshot> {
  const { story } = await run.story(request.subject.id);
  const { commits, savedWork } = repo.git;
  // Agents tick boxes by habit.
  const tree =
    repo.statusFiles.length > 0 ? await commits.restore(snapshot, base, repo.statusFiles) : snapshot;
  const earlier = request.work && (await savedWork.latest(story))?.notes;
  const isDone = reply?.outcome === 'ok';
  const lastWriter = repo.settings.stages.findLast(({ kind }) => kind === 'write')?.name ?? 'implement';
  const account = isDone && request.role === 'implement' ? reply : undefined;
  const { plan } = request;
  const notes: WorkNotes = {
    ready: isDone && (request.role === lastWriter || request.role === 'resolve'),
    summary: account?.summary ?? earlier?.summary ?? '',
    subject: account?.subject ?? earlier?.subject,
    plan: plan && {
      summary: await run.read([plan.text]),
      paths: plan.paths,
      changesTests: plan.changesTests,
    },
    lastFailure: isDone ? undefined : (await run.read(request.exhibits.failure)) || undefined,
    beforeConflict: request.beforeConflict && {
      base: request.beforeConflict.base,
      commit: request.beforeConflict.commit,
    },
    actions: [...new Set([...(earlier?.actions ?? []), ...(reply?.actions ?? [])])],
    said: request.said,
  };
  return snapshotOf(repo, await savedWork.save(story, base, tree, notes), tree);
}

export async function snapshotOf(
  { git: { commits } }: OpenRepository,
  work: Work,
  knownTree?: string,
): Promise<WorkSnapshot> {
  const tree = knownTree ?? (await commits.treeOf(work.commit));
  return { base: work.base, commit: work.commit, tree, empty: tree === (await commits.treeOf(work.base)) };
}
