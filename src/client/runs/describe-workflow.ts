// What Temporal says of a run's workflow. Neither way of asking needs a worker.
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { callTemporal, onWorkflow, type RunConnection } from './connection.ts';

export interface Description {
  /** Such as `RUNNING` or `TERMINATED`. */
  status: string;
  epoch: string;
  memo: Record<string, unknown>;
  taskQueue: string;
  startedAt: number;
  closedAt: number | undefined;
  /** Of its pending workflow task. */
  taskAttempt: number;
}

/** Temporal's `DescribeWorkflowExecutionResponse`, as JSON. */
interface WebDescription {
  workflowExecutionInfo: {
    status: string;
    firstRunId: string;
    memo?: { fields?: Record<string, { data: string }> };
    taskQueue: string;
    startTime: string;
    closeTime?: string;
  };
  pendingWorkflowTask?: { attempt: number };
}

const HTTP_TIMEOUT_MS = 2000;

/** Undefined if Temporal has no run of this project. */
export async function describeRunWorkflow(link: RunConnection): Promise<Description | undefined> {
  const described = await onWorkflow(link, (handle) => handle.describe());
  if (!described) return undefined;
  const { status, memo = {}, raw, runId, startTime, closeTime, taskQueue } = described;
  return {
    status: status.name,
    epoch: raw.workflowExecutionInfo?.firstRunId || runId,
    memo,
    taskQueue,
    startedAt: startTime.getTime(),
    closedAt: closeTime?.getTime(),
    taskAttempt: raw.pendingWorkflowTask?.attempt ?? 0,
  };
}

/** The same through the dev server's HTTP API, which needs no client. Undefined if that gives no answer at once. */
export async function describeOverHttp({ project, server }: RunConnection): Promise<Description | undefined> {
  if (!server.ui) return undefined;
  const url = `${server.ui}/api/v1/namespaces/${server.namespace}/workflows/${encodeURIComponent(project.workflowId)}`;
  try {
    const request = get(url, { agent: false, signal: AbortSignal.timeout(HTTP_TIMEOUT_MS) });
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const body = await json(response);
    return response.statusCode === 200 ? fromWeb(body as WebDescription) : undefined;
  } catch {
    return undefined;
  }
}

/** The message with which the run's workflow has failed a task, unless it has completed one since. */
export async function lastTaskFailure(link: RunConnection): Promise<string | undefined> {
  const { history } = await callTemporal(link, ({ workflowService }) =>
    workflowService.getWorkflowExecutionHistoryReverse({
      namespace: link.server.namespace,
      execution: { workflowId: link.project.workflowId },
    }),
  );
  for (const event of history?.events ?? []) {
    const failure = event.workflowTaskFailedEventAttributes?.failure;
    if (failure && !failure.serverFailureInfo) return failure.message ?? '';
    if (event.workflowTaskCompletedEventAttributes) break;
  }
  return undefined;
}

function fromWeb({ workflowExecutionInfo: info, pendingWorkflowTask }: WebDescription): Description {
  const memo = Object.entries(info.memo?.fields ?? {}).map(([key, { data }]): [string, unknown] => [
    key,
    JSON.parse(Buffer.from(data, 'base64').toString()),
  ]);
  return {
    // The client spells this one with two Ls.
    status: info.status.replace('WORKFLOW_EXECUTION_STATUS_', '').replace('CANCELED', 'CANCELLED'),
    epoch: info.firstRunId,
    memo: Object.fromEntries(memo),
    taskQueue: info.taskQueue,
    startedAt: Date.parse(info.startTime),
    closedAt: info.closeTime === undefined ? undefined : Date.parse(info.closeTime),
    taskAttempt: pendingWorkflowTask?.attempt ?? 0,
  };
}
