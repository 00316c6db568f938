import type { Ask, Settlement } from '../../domain/run-view.ts';
import { parseJson } from '../../domain/text.ts';
import { SIGNALS } from '../../domain/user-signals.ts';
import { callTemporal } from '../runs/connection.ts';
import type { LiveRun } from '../runs/find-run.ts';

const PAGE_SIZE = 200;

/** Of the signals that settle the ask and wait for a worker to read them, the first, which is the one that will count. */
export async function firstUnreadAnswer(
  { link }: LiveRun,
  ask: Ask,
): Promise<{ request?: string } | undefined> {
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
  const answers = unread.flatMap(({ workflowExecutionSignaledEventAttributes: signal }) => {
    const name = signal?.signalName ?? '';
    if (!Object.hasOwn(ask.choices, name)) return [];
    const payload = parseJson(Buffer.from(signal?.input?.payloads?.[0]?.data ?? []).toString());
    const { data } = SIGNALS[name as Settlement].safeParse(payload);
    return data?.ask === ask.id ? [data] : [];
  });
  return answers.at(-1);
}
