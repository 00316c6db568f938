import { SIGNALS } from '../domain/signals.ts';
import type { Ask, Settlement } from '../domain/view.ts';
import type { LiveRun } from './find.ts';
import { promptly } from './link.ts';

const PAGE_SIZE = 200;

/** Whether a signal that settles the ask is in the run's history already, waiting for a worker to read it. */
export async function isAnsweredUnread({ link }: LiveRun, ask: Ask): Promise<boolean> {
  const { server, project } = link;
  const { history } = await promptly(link, ({ workflowService }) =>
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
    const payload = parseJson(signal?.input?.payloads?.[0]?.data);
    return SIGNALS[name as Settlement].safeParse(payload).data?.ask === ask.id;
  });
}

function parseJson(data: Uint8Array | null | undefined): unknown {
  try {
    return JSON.parse(Buffer.from(data ?? []).toString());
  } catch {
    // Anyone can send a signal, with anything in it.
    return undefined;
  }
}
