import { Client, Connection } from '@temporalio/client';
import { sum } from './figure.ts';

/** Counts the events of all workflows on a server, and the signals and updates that the run's own histories hold. */
export async function countEvents(address: string) {
  const connection = await Connection.connect({ address });
  const { workflow } = new Client({ connection });
  const lengths: number[] = [];
  let signals = 0;
  for await (const { workflowId, runId, historyLength, parentExecution } of workflow.list()) {
    lengths.push(historyLength);
    if (parentExecution) continue;
    const { events } = await workflow.getHandle(workflowId, runId).fetchHistory();
    signals += events!.filter(
      (event) =>
        event.workflowExecutionSignaledEventAttributes ??
        event.workflowExecutionUpdateAcceptedEventAttributes,
    ).length;
  }
  await connection.close();
  return { events: sum(lengths), longestHistory: Math.max(...lengths), signals };
}
