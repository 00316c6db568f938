import { Context } from '@temporalio/activity';
import type { ChildReports, RequestReply } from '../domain/workflow-messages.ts';

/** Hands a child's reports to its run, since a workflow cannot send an update itself. Gives the reply, if there is one yet. */
export function updateRun(
  runId: string,
  name: string,
  message: ChildReports,
): Promise<RequestReply | undefined> {
  const { client, cancellationSignal } = Context.current();
  return client.withAbortSignal(cancellationSignal, () =>
    client.workflow.getHandle(runId).executeUpdate(name, { args: [message] }),
  );
}
