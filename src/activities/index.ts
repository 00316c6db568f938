import path from 'node:path';
import type { Step } from '../domain/call.ts';
import type { RunView } from '../domain/view.ts';
import { confirmAction } from '../records/actions.ts';
import { callAgent, interruptCall } from './calls/call-agent.ts';
import { closeAbandonedRuns, closeWorkflow, markOpen } from './closing.ts';
import { moveBranch, proveBatch } from './merges.ts';
import { type Notification, sendNotifications } from './notify.ts';
import { closeRun } from './run/close-run.ts';
import { openRun } from './run/open-run.ts';
import { attended, stepActivity, type StepContext, type StepFunction } from './step.ts';
import { proveStory, runMergeHook } from './story/proofs.ts';
import * as stories from './story/saved-work.ts';
import { fileComplaint, settleFixes } from './wave/fixes.ts';
import { measureGoal } from './wave/goals.ts';
import { applyOrder, exhibitBacklog } from './wave/order.ts';
import { addProposed, exhibitProposal, readLedger } from './wave/proposals.ts';
import { checkWave, chunkReview, exhibitWave, fileFindings, mergeObjections } from './wave/reviews.ts';
import type { RunRef, Workspace } from './workspace.ts';

export type Activities = ReturnType<typeof createActivities>;

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- this is what defines `Activities`
export function createActivities(workspace: Workspace) {
  const step = <Input = void, Result = void>(
    take: StepFunction<Input, Result>,
  ): ((step: Step, input: Input) => Promise<Result>) => stepActivity(workspace, take);
  // Opening and closing are steps of two owners, so that closing can end the jobs of an opening that was stopped.
  const stepOfRun = ({ rules, epoch }: RunRef, owner: string): Step => ({
    rules,
    epoch,
    owner,
    number: 1,
    tries: 0,
  });

  const open = step(async (context: StepContext) => {
    await markOpen(context.run);
    await closeAbandonedRuns(workspace, (epoch) => Promise.resolve(epoch === context.id.epoch));
    return openRun(context);
  });
  const close = step(async (context: StepContext, view: RunView) => {
    await closeWorkflow(workspace, stepOfRun(view, 'run'));
    return closeRun(context, view);
  });

  return {
    openRun: (run: RunRef) => open(stepOfRun(run, 'run'), undefined),
    closeRun: (view: RunView) =>
      close(stepOfRun(view, 'run-end'), view).finally(() => workspace.forget(view.epoch)),
    closeChild: (child: Pick<Step, 'rules' | 'epoch' | 'owner'>) =>
      attended(() => closeWorkflow(workspace, child)),
    notify: (ref: RunRef, number: number, notification: Notification) =>
      attended(async (signal) => {
        const run = await workspace.run(ref);
        const folder = path.join(run.folder, 'notifications', String(Math.trunc(number)));
        const failures = await sendNotifications(run, { folder, tries: 0, signal }, notification);
        if (failures.length > 0) throw new Error(failures.join(' '));
      }),
    confirmAction: (ref: RunRef, id: string) =>
      attended(async () => confirmAction(workspace.project, (await workspace.run(ref)).rules, id)),

    callAgent: step(callAgent),
    interruptCall: (call: Step) => attended(() => interruptCall(workspace, call)),

    openStory: step(stories.openStory),
    proveStory: step(proveStory),
    runMergeHook: step(runMergeHook),
    exhibitWork: step(stories.exhibitWork),
    releaseWorktree: step(stories.releaseWorktree),
    catchUp: step(stories.catchUp),
    abandonWork: step(stories.abandonWork),
    handOver: step(stories.handOver),
    listActions: step(stories.listActions),
    undoStory: step(stories.undoStory),

    proveBatch: step(proveBatch),
    moveBranch: step(moveBranch),

    checkWave: step(checkWave),
    chunkReview: step(chunkReview),
    fileFindings: step(fileFindings),
    mergeObjections: step(mergeObjections),
    settleFixes: step(settleFixes),
    exhibitWave: step(exhibitWave),
    fileComplaint: step(fileComplaint),
    measureGoal: step(measureGoal),
    readLedger: step(readLedger),
    exhibitProposal: step(exhibitProposal),
    addProposed: step(addProposed),
    exhibitBacklog: step(exhibitBacklog),
    applyOrder: step(applyOrder),
  };
}
