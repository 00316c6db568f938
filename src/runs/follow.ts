import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../domain/refusal.ts';
import { messageOf, oneLine } from '../domain/text.ts';
import { wasTakenDown } from '../services/down-notice.ts';
import { findServer } from '../services/server.ts';
import { ensureWorker, findWorker } from '../services/worker-process.ts';
import { describeRun, type Run } from './find.ts';
import { type Link, openLink } from './link.ts';
import { readReceipt } from './receipts.ts';

type Say = (text: string) => void;
type Look = { run: Run | undefined } | { error: unknown };

const POLL_MS = 250;
const POLL_MS_PER_STORY = 1;
const RETRY_MS = 1000;
const MOST_FAILED_STARTS = 3;

/**
 * Yields a run as it goes, through crashes and continue-as-new, and last of all as it ended.
 * It starts a dead server or worker again, but after a `tidemill down` it returns with the run still live.
 */
export async function* followRun(first: Link, epoch: string, say: Say): AsyncGenerator<Run> {
  let link = first;
  let pause = pauseUntilClosed(link);
  let looking: Promise<Look> | undefined;
  let connected = true;
  for (;;) {
    const revived = await persistently(() => revive(link, say));
    if (!revived) return;
    if (revived !== link) [link, pause, looking] = [revived, pauseUntilClosed(revived), undefined];
    // The client retries a dead server for a long time, and only we can start it again.
    const seen = await Promise.race([(looking ??= look(link)), sleep(RETRY_MS)]);
    if (!seen) continue;
    looking = undefined;
    if ('run' in seen) {
      const run = seen.run?.view.epoch === epoch ? seen.run : await superseded(link, epoch);
      yield run;
      if (!run.live) return;
      await pause(pollInterval(run));
    } else {
      if (connected) say(`Temporal does not answer (${oneLine(messageOf(seen.error))}). Trying again.`);
      await pause(RETRY_MS);
    }
    connected = 'run' in seen;
  }
}

/** Each look reads all of a run's stories, so a large run is looked at less often. */
export function pollInterval({ view }: Run): number {
  return Math.max(POLL_MS, view.stories.length * POLL_MS_PER_STORY);
}

function look(link: Link): Promise<Look> {
  return describeRun(link).then(
    (run) => ({ run }),
    (error: unknown) => ({ error }),
  );
}

async function revive(link: Link, say: Say): Promise<Link | undefined> {
  const { project } = link;
  const [server, worker] = await Promise.all([findServer(project.home), findWorker(project)]);
  const sameServer = server?.pid === link.server.pid;
  if (sameServer && worker) return link;
  if (await wasTakenDown(project.home, performance.timeOrigin)) return undefined;
  if (!server) say('The Temporal server is not running. Starting it.');
  const current = sameServer ? link : await openLink(project);
  if (!worker) say('No worker is running. Starting one.');
  await ensureWorker(project, current.server);
  return current;
}

/** Whatever killed a service may kill it again while it starts. */
async function persistently<T>(start: () => Promise<T>): Promise<T> {
  for (let failures = 1; failures < MOST_FAILED_STARTS; failures++) {
    try {
      return await start();
    } catch {
      await sleep(RETRY_MS);
    }
  }
  return start();
}

/** The workflow id has passed to a later run, so ours has ended. */
async function superseded({ project }: Link, epoch: string): Promise<Run> {
  const view = await readReceipt(project, epoch);
  if (view) return { live: false, view };
  throw new Refusal({
    cause: 'Temporal no longer has this run.',
    remedy: '`tidemill run` goes on with what has not landed.',
  });
}

/** A pause that is cut short, once, when the workflow closes, so that the command exits at once. */
function pauseUntilClosed(link: Link): (ms: number) => Promise<void> {
  let closed = new AbortController();
  const wake = (): void => closed.abort();
  link
    .client()
    .then(({ workflow }) => workflow.getHandle(link.project.workflowId).result())
    .then(wake, wake);
  return (ms) =>
    sleep(ms, undefined, { signal: closed.signal }).catch(() => {
      closed = new AbortController();
    });
}
