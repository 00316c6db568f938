import path from 'node:path';
import type { OwnerRef, StepId } from '../domain/agent-call.ts';
import type { Assessment } from '../domain/pull-requests.ts';
import type { RunView } from '../domain/run-view.ts';
import { confirmAction } from '../repository/records/manual-actions.ts';
import { type AmendmentRequest, amendRun } from './amendments/amend-run.ts';
import { awaitBaseMove } from './amendments/watch-base.ts';
import { callAgent, interruptCall } from './calls/call-agent.ts';
import { closeAbandonedRuns, closeWorkflow, markOpen } from './clean-up.ts';
import { followForge } from './follow-forge.ts';
import { withForge } from './forge-calls.ts';
import { isOutageOver } from './machine-outages.ts';
import { moveBranch, proveBatch } from './merges.ts';
import { type Notification, sendNotifications } from './notify.ts';
import { assessPullRequest, awaitPullRequestChange } from './pull-requests/assess.ts';
import {
  openPullRequestContext,
  type PullRequestContext,
  type PullRequestRef,
} from './pull-requests/context.ts';
import { answerFeedback, fileFeedback, resumeRevisions } from './pull-requests/feedback.ts';
import { concludePullRequest, mergePullRequest } from './pull-requests/merge.ts';
import { buildPullRequest, checkMerge, provePullRequest } from './pull-requests/prove.ts';
import { pushPullRequest } from './pull-requests/push.ts';
import { keepRemarks } from './remarks.ts';
import type { OpenRuns, RunRef } from './run-files.ts';
import { closeRun } from './run/close-run.ts';
import { openRun } from './run/open-run.ts';
import { stepActivities, type StepContext, withHeartbeat } from './step.ts';
import { openStory } from './story/open-story.ts';
import { keepPlan } from './story/plans.ts';
import { probeStory } from './story/probe-story.ts';
import { proveStory, runMergeHook } from './story/prove-story.ts';
import { dropRevision } from './story/revisions.ts';
import { updateRun } from './update-run.ts';
import { addRequestedFix, settleFixes } from './wave/fix-stories.ts';
import { applyOrder, writeBacklogEvidence } from './wave/infer-order.ts';
import { measureGoal } from './wave/measure-goal.ts';
import { addProposed, readLedger, writeProposalEvidence } from './wave/proposed-stories.ts';
import { chunkReview, fileFindings, mergeObjections, writeWaveEvidence } from './wave/reviews.ts';
import { checkWave } from './wave/wave-checks.ts';
import * as stories from './story/saved-work.ts';

export type Activities = ReturnType<typeof createActivities>;
/** For calling one of them by its name. */
export type AnyStep = (step: StepId, ...input: unknown[]) => Promise<unknown>;

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- this is what defines `Activities`
export function createActivities(openRuns: OpenRuns) {
  const step = stepActivities(openRuns);
  // Opening and closing are steps of two owners, so that closing can end the jobs of an opening that was stopped.
  const stepOfRun = ({ rules, epoch }: RunRef, owner: string, number = 1): StepId => ({
    rules,
    epoch,
    owner,
    number,
    tries: 0,
  });

  const open = step(async (context: StepContext) => {
    await markOpen(context.run);
    await closeAbandonedRuns(openRuns, (epoch) => Promise.resolve(epoch === context.id.epoch));
    return openRun(context);
  });
  const amend = step((context: StepContext, request: AmendmentRequest) =>
    amendRun(openRuns, context, request),
  );
  const close = step(async (context: StepContext, view: RunView) => {
    await closeWorkflow(openRuns, stepOfRun(view, 'run'));
    return closeRun(context, view);
  });

  const onPullRequest =
    <Input extends unknown[], Result>(
      act: (context: PullRequestContext, ...input: Input) => Promise<Result>,
    ) =>
    (ref: PullRequestRef, ...input: Input): Promise<Result> =>
      withForge(async () => act(await openPullRequestContext(await openRuns.run(ref), ref), ...input));

  // These names are in histories, so they stay when a function is renamed.
  return {
    openRun: (run: RunRef) => open(stepOfRun(run, 'run'), undefined),
    closeRun: (view: RunView) =>
      close(stepOfRun(view, 'run-end'), view).finally(() => openRuns.forget(view.epoch)),
    amendRun: (run: RunRef, number: number, request: AmendmentRequest) =>
      amend(stepOfRun(run, 'run', number + 1), request),
    awaitBaseMove: (ref: RunRef, seen: Record<string, string>) =>
      withHeartbeat((signal) => awaitBaseMove(openRuns, ref, seen, signal)),
    followForge: (ref: RunRef, wasDown: boolean) =>
      withForge(async () => followForge(await openRuns.run(ref), wasDown)),
    dropRevision: (ref: RunRef, revision: { story: string; id: string }) =>
      withHeartbeat(async () => dropRevision(await openRuns.run(ref), revision)),
    keepRemarks: (ref: RunRef, story: string, said: string[]) =>
      withHeartbeat(async () => keepRemarks(await openRuns.run(ref), story, said)),
    updateRun,
    closeChild: (child: OwnerRef) => withHeartbeat(() => closeWorkflow(openRuns, child)),
    notify: (ref: RunRef, number: number, notification: Notification) =>
      withHeartbeat(async (signal) => {
        const run = await openRuns.run(ref);
        const folder = path.join(run.folder, 'notifications', String(Math.trunc(number)));
        const failures = await sendNotifications(run, { folder, tries: 0, signal }, notification);
        if (failures.length > 0) throw new Error(failures.join(' '));
      }),
    confirmAction: (ref: RunRef, id: string) =>
      withHeartbeat(async () => confirmAction(await (await openRuns.run(ref)).records(), id)),

    isOutageOver: step(isOutageOver),
    callAgent: step(callAgent),
    interruptCall: (call: StepId) => withHeartbeat(() => interruptCall(openRuns, call)),

    openStory: step(openStory),
    keepPlan: step(keepPlan),
    proveStory: step(proveStory),
    probeStory: step(probeStory),
    runMergeHook: step(runMergeHook),
    exhibitWork: step(stories.writeChangeEvidence),
    releaseWorktree: step(stories.releaseWorktree),
    catchUp: step(stories.moveToTip),
    abandonWork: step(stories.abandonWork),
    handOver: step(stories.writeStuckEvidence),
    listActions: step(stories.listActions),
    undoStory: step(stories.undoStory),

    proveBatch: step(proveBatch),
    moveBranch: step(moveBranch),

    checkWave: step(checkWave),
    chunkReview: step(chunkReview),
    fileFindings: step(fileFindings),
    mergeObjections: step(mergeObjections),
    settleFixes: step(settleFixes),
    exhibitWave: step(writeWaveEvidence),
    fileComplaint: step(addRequestedFix),
    measureGoal: step(measureGoal),
    readLedger: step(readLedger),
    exhibitProposal: step(writeProposalEvidence),
    addProposed: step(addProposed),
    exhibitBacklog: step(writeBacklogEvidence),
    applyOrder: step(applyOrder),

    assessPullRequest: (ref: PullRequestRef) =>
      withForge(async () => assessPullRequest(await openRuns.run(ref), ref)),
    awaitPullRequestChange: (ref: PullRequestRef, seen: Assessment) =>
      withForge(async () => awaitPullRequestChange(await openRuns.run(ref), ref, seen)),
    buildPullRequest: step(buildPullRequest),
    pushPullRequest: onPullRequest(pushPullRequest),
    fileFeedback: onPullRequest(fileFeedback),
    resumeRevisions: onPullRequest(resumeRevisions),
    answerFeedback: onPullRequest(answerFeedback),
    provePullRequest: step(provePullRequest),
    mergePullRequest: onPullRequest(mergePullRequest),
    checkMerge: step(checkMerge),
    concludePullRequest: onPullRequest(concludePullRequest),
  };
}
