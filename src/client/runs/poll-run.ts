import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { Refusal } from '../../domain/refusal.ts';
import { messageOf, oneLine } from '../../domain/text.ts';
import { readFinalView } from '../../evidence/stored-runs.ts';
import { wasTakenDown } from '../../temporal/down-marker.ts';
import { findServer } from '../../temporal/server.ts';
import { ensureWorker, findWorker } from '../../temporal/worker-process.ts';
import { openConnection, type RunConnection, type Say } from './connection.ts';
import { describeRun, type Run } from './find-run.ts';

type Look = { run: Run | undefined } | { error: unknown };

const POLL_MS = 250;
const POLL_MS_PER_STORY = 1;
const RETRY_MS = 1000;
/**
 * Yields a run as it goes, through crashes and continue-as-new, and last of all as it ended.
 * It starts a dead server or worker again, but after a `tidemill down` it returns with the run still live.
 */
export async function* pollRun(first: RunConnection, epoch: string, say: Say): AsyncGenerator<Run> {
  let link = first;
  let pause = pauseUntilClosed(link);
  let looking: Promise<Look> | undefined;
  let connected = true;
  for (;;) {
    // Whatever killed a service may kill it again while it starts.
    const restarted = await pRetry(() => restartServices(link, say), {
      retries: 2,
      minTimeout: RETRY_MS,
      factor: 1,
    });
    if (!restarted) return;
    if (restarted !== link) [link, pause, looking] = [restarted, pauseUntilClosed(restarted), undefined];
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
      if (connected) say(`${whyUnanswered(seen.error)} Trying again.`);
      await pause(RETRY_MS);
    }
    connected = 'run' in seen;
  }
}

/** Each look reads all of a run's stories, so a large run is looked at less often. */
export function pollInterval({ view }: Run): number {
  return Math.max(POLL_MS, view.stories.length * POLL_MS_PER_STORY);
}

function whyUnanswered(error: unknown): string {
  const refused = error instanceof Refusal ? error.faults[0]?.cause : undefined;
  return refused ?? `Temporal does not answer (${oneLine(messageOf(error))}).`;
}

function look(link: RunConnection): Promise<Look> {
  return describeRun(link).then(
    (run) => ({ run }),
    (error: unknown) => ({ error }),
  );
}

async function restartServices(link: RunConnection, say: Say): Promise<RunConnection | undefined> {
  const { project } = link;
  const [server, worker] = await Promise.all([findServer(project.home), findWorker(project)]);
  const sameServer = server?.pid === link.server.pid;
  if (sameServer && worker) return link;
  if (await wasTakenDown(project.home, performance.timeOrigin)) return undefined;
  if (!server) say('The Temporal server is not running. Starting it.');
  const current = sameServer ? link : await openConnection(project);
  if (!worker) say('No worker is running. Starting one.');
  await ensureWorker(project, current.server);
  return current;
}

/** The workflow id has passed to a later run, so ours has ended. */
async function superseded({ project }: RunConnection, epoch: string): Promise<Run> {
  const view = await readFinalView(project, epoch);
  if (view) return { live: false, view };
  throw new Refusal({
    cause: 'Temporal no longer has this run.',
    remedy: '`tidemill run` goes on with what has not landed.',
  });
}

/** A pause that is cut short, once, when the workflow closes, so that the command exits at once. */
function pauseUntilClosed(link: RunConnection): (ms: number) => Promise<void> {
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
