// A terminated workflow runs no clean-up of its own, and a run that has continued as new is not told of it.
// So the worker looks: it ends such a workflow's jobs, saves its work and tells the run.
import type { Client, WorkflowExecutionDescription } from '@temporalio/client';
import { Runtime } from '@temporalio/worker';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ownerOf } from '../domain/child-ids.ts';
import { MachineFault } from '../domain/machine-fault.ts';
import { type RunSummary, summaryInMemo, viewFromMemo } from '../domain/run-memo.ts';
import type { RunView } from '../domain/run-view.ts';
import { type ChildReports, isLiveStatus } from '../domain/workflow-messages.ts';
import { isConnectionError, reasonOfFailedCall } from '../temporal/cluster-refusal.ts';
import { unlessGone } from '../temporal/connection.ts';
import { type Server, stillHasAddress } from '../temporal/server.ts';
import { closeAbandonedRuns, closeWorkflow } from './clean-up.ts';
import type { OpenRuns } from './run-files.ts';

const ROUND_MS = 1500;
/** Asking about a child costs the worker and the server some milliseconds, which must stay a small share of their time. */
const MS_PER_CHILD = 150;
const DEADLINE_MS = 10_000;
const IDLE_ROUNDS = 40;
const UNREACHABLE_ROUNDS = 400;
/** A child is listed a moment before it exists. One that stays missing was deleted. */
const MISSING_ROUNDS = 20;

export class TerminationWatcher {
  private missing = new Map<string, number>();

  constructor(
    private readonly client: Client,
    private readonly server: Server,
    private readonly openRuns: OpenRuns,
    /** Is shown the live run, or that there is none, at every look. */
    private readonly onLook: (run: RunView | undefined) => void,
  ) {}

  /** Resolves when the worker is no longer needed: its home is gone or, unless it `stays`, it has had no run for a while. */
  async watch({ stays }: { stays: boolean }): Promise<void> {
    let [idle, unreachable] = [0, 0];
    let wasConnectionError = false;
    while (
      existsSync(this.openRuns.project.folder) &&
      (stays || (idle < IDLE_ROUNDS && unreachable < UNREACHABLE_ROUNDS))
    ) {
      let asked = 0;
      try {
        const round = await this.round();
        idle = round.isLive ? 0 : idle + 1;
        asked = round.asked;
        if (unreachable > 0) console.error('Temporal answers again.');
        unreachable = 0;
      } catch (error) {
        if (unreachable++ === 0 || isConnectionError(error) !== wasConnectionError) warnOfFailedRound(error);
        wasConnectionError = isConnectionError(error);
      }
      await sleep(Math.max(ROUND_MS, asked * MS_PER_CHILD), undefined, { ref: false });
    }
  }

  private async round(): Promise<{ isLive: boolean; asked: number }> {
    const { run, isLive, open } = await this.describeRun();
    const children = run?.children ?? [];
    if (run && isLive) {
      this.missing = new Map([...this.missing].filter(([id]) => children.includes(id)));
      const doubtful = children.filter((id) => !open.includes(id));
      await Promise.all(doubtful.map((id) => this.reportIfClosed(run, id)));
      return { isLive, asked: doubtful.length };
    }
    await Promise.all(children.map((id) => this.terminate(id)));
    // A run may have started since, so this asks again for each that looks abandoned.
    await closeAbandonedRuns(this.openRuns, async () => (await this.describeRun()).isLive);
    return { isLive, asked: 0 };
  }

  private async reportIfClosed({ rules, epoch }: RunSummary, id: string): Promise<void> {
    const status = (await describeWorkflow(this.client, id))?.status.name;
    if (status === undefined) this.missing.set(id, (this.missing.get(id) ?? 0) + 1);
    const isDeleted = (this.missing.get(id) ?? 0) > MISSING_ROUNDS;
    if (status === 'RUNNING' || status === 'COMPLETED' || (status === undefined && !isDeleted)) return;

    const from = ownerOf(id);
    const usage = await closeWorkflow(this.openRuns, { rules, epoch, owner: from }).catch((error: unknown) =>
      error instanceof MachineFault ? error.details.usage : undefined,
    );
    const end = status === 'FAILED' ? 'failed' : `was ${status?.toLowerCase() ?? 'deleted'}`;
    const outcome = { kind: 'cut-off', reason: `Its workflow ${end}` } as const;
    const reports: ChildReports = { epoch, from, reports: [{ type: 'ended', outcome, usage }] };
    await this.client.workflow.getHandle(this.openRuns.project.workflowId).signal('report', reports);
  }

  private async terminate(id: string): Promise<void> {
    if ((await describeWorkflow(this.client, id))?.status.name === 'RUNNING')
      await this.client.workflow.getHandle(id).terminate('Its run has ended');
  }

  /** `open` has the children that Temporal knows to be open, which are only those of the run's latest execution. */
  private async describeRun(): Promise<{ run?: RunSummary; isLive: boolean; open: unknown[] }> {
    const description = await describeWorkflow(this.client, this.openRuns.project.workflowId);
    const isLive = isLiveStatus(description?.status.name);
    if (!isLive && !(await stillHasAddress(this.openRuns.project.home, this.server)))
      throw new Error(`The server at ${this.server.address} is no longer the home's own.`);
    this.onLook(isLive ? viewFromMemo(description?.memo) : undefined);
    return {
      run: summaryInMemo(description?.memo),
      isLive,
      open:
        description?.raw.pendingChildren?.filter(({ runId }) => runId).map(({ workflowId }) => workflowId) ??
        [],
    };
  }
}

function warnOfFailedRound(error: unknown): void {
  if (isConnectionError(error)) {
    const reason = reasonOfFailedCall(error);
    console.error(`Warning: this worker has lost Temporal, and keeps trying while its jobs go on: ${reason}`);
  } else Runtime.instance().logger.warn('The check for terminated workflows failed', { error });
}

export function describeWorkflow(
  client: Client,
  id: string,
): Promise<WorkflowExecutionDescription | undefined> {
  const describe = (): Promise<WorkflowExecutionDescription> => client.workflow.getHandle(id).describe();
  return unlessGone(client.withDeadline(Date.now() + DEADLINE_MS, describe));
}
