import type { Ask, Settlement } from '../../domain/run-view.ts';
import { parseJson } from '../../domain/text.ts';
import { SIGNALS } from '../../domain/user-signals.ts';
import { callTemporal } from './connection.ts';
import type { LiveRun } from './find-run.ts';

const PAGE_SIZE = 200;

/** Whether a signal that settles the ask is in the run's history already, waiting for a worker to read it. */
export async function isAnsweredUnread({ link }: LiveRun, ask: Ask): Promise<boolean> {
  const { server, project } = link;
  const { history } = await callTemporal(link, ({ workflowService }) =>
    workflowService.getWorkflowExecutionHistoryReverse({
      namespace: server.namespace,
      execution: { workflowId: project.workflowId },
      maximumPageSize: PAGE_SIZE,
    }),
  );
  const newestFirst = history?.events ?? [];
  const lastRead = newestFirst.findIndex((event) => event.workflowTaskCompletedEventAttributes);
  const unread = lastRead === -1 ? newestFirst : newestFirst.slice(0, lastRead);
  return unread.some(({ workflowExecutionSignaledEventAttributes: signal }) => {
    const name = signal?.signalName ?? '';
    if (!Object.hasOwn(ask.choices, name)) return false;
    const payload = parseJson(Buffer.from(signal?.input?.payloads?.[0]?.data ?? []).toString());
    return SIGNALS[name as Settlement].safeParse(payload).data?.ask === ask.id;
  });
}
