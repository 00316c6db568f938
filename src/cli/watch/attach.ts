import { constants } from 'node:os';
import { withOutstanding } from '../../client/status.ts';
import { statusJson } from '../../client/report/status-json.ts';
import { followRun, type RunEnd, type RunRequest, type RunStart } from '../../client/run.ts';
import type { FullStatus } from '../../client/landed/outstanding.ts';
import type { Status } from '../../client/runs/read-status.ts';
import type { Ask } from '../../domain/run-view.ts';
import { runHasEnded } from '../../domain/run-view-helpers.ts';
import { print, printJson, tell } from '../output.ts';
import { isInteractive } from '../prompt.ts';
import { presentAsk } from '../views/asks.ts';
import { announcement, countLines, loginLine } from '../../client/report/run-start.ts';
import { summaryText } from '../views/status.ts';
import { openDisplay } from './display.ts';
import { takeKeyboard } from './keyboard.ts';

export interface AttachOptions {
  /** Leaves as soon as the run is under way. */
  detach?: boolean;
  json?: boolean;
  /** False where the usual next commands would act on another repository. */
  suggests?: boolean;
  /** Settles each ask in the place of a person, once it has been shown. */
  onAsk?: (ask: Ask) => Promise<void>;
  /** For a command that has its own to show at the end, and may have it before the run ends. */
  outcome?: { isReached(status: Status): boolean; show(status: FullStatus): Promise<void> };
}

type Leaving =
  | { kind: 'ended'; end: RunEnd }
  | { kind: 'reached'; status: Status }
  | { kind: 'detached'; exitCode: number }
  | { kind: 'down' };

const DETACHED =
  'The run goes on in the background. `tidemill run` attaches to it; `tidemill stop` stops it.';
const REVIEW_PAGE = '`tidemill ui` opens the review page, to watch, answer and review in a browser.';
const TAKEN_DOWN = 'Stopped by `tidemill down`. `tidemill run` goes on from here.';

/** Says what was started, shows the run until it ends or the user leaves, and gives the exit code. */
export async function attach(start: RunStart, options: AttachOptions, request?: RunRequest): Promise<number> {
  announcement(start, request).forEach(tell);
  if (options.suggests !== false) tell(REVIEW_PAGE);
  const display = openDisplay(process.stderr);
  const said =
    start.kind === 'started' &&
    start.logins.then((logins) => logins.forEach((login) => display.say(loginLine(login))));
  let latest: Status | undefined;
  let leave: (leaving: Leaving) => void = () => undefined;
  const left = new Promise<Leaving>((resolve) => (leave = resolve));
  const detach = (exitCode = 0): void => leave({ kind: 'detached', exitCode });

  const follow = async (): Promise<Leaving> => {
    const statuses = followRun(start.run, (text) => display.say(text));
    for (let isCounted = start.kind === 'joined'; ;) {
      const { done, value } = await statuses.next();
      if (done) return value ? { kind: 'ended', end: value } : { kind: 'down' };
      if (!isCounted && value.view.phase !== 'opening') {
        isCounted = true;
        for (const line of countLines(value)) display.say(line);
      }
      const asks = value.view.asks.filter(({ id }) => !latest?.view.asks.some((known) => known.id === id));
      await display.show((latest = value));
      for (const ask of asks) await options.onAsk?.(ask);
      if (options.outcome?.isReached(value)) return { kind: 'reached', status: value };
      if (options.detach && isUnderWay(value)) return { kind: 'detached', exitCode: 0 };
    }
  };

  const interactive = isInteractive() && !options.detach;
  const release = interactive
    ? takeKeyboard({ display, project: start.run.link.project, latest: () => latest, detach })
    : undefined;
  for (const signal of ['SIGHUP', 'SIGTERM', ...(interactive ? [] : ['SIGINT' as const])] as const) {
    process.once(signal, () => detach(128 + constants.signals[signal]));
  }
  const followed = follow().finally(() => said);
  const leaving = await Promise.race([followed, left]).finally(() => {
    release?.();
    display.close();
  });

  if (leaving.kind === 'ended') return conclude(leaving.end, options);
  if (leaving.kind === 'reached') await options.outcome?.show(await withOutstanding(leaving.status));
  tell(leaving.kind === 'down' ? TAKEN_DOWN : DETACHED);
  if (leaving.kind === 'reached') return 0;
  if (options.json && latest) {
    printJson(statusJson(await withOutstanding(leaving.kind === 'down' ? takenDown(latest) : latest)));
  }
  return leaving.kind === 'down' ? 3 : leaving.exitCode;
}

/** Says how a run ended. */
async function conclude(
  { status: ended, steps, refusal: details }: RunEnd,
  { json, suggests, outcome }: AttachOptions,
): Promise<number> {
  const status = await withOutstanding(ended);
  const { view } = status;
  if (outcome && view.phase !== 'refused') return outcome.show(status).then(() => view.exitCode ?? 1);
  if (view.phase === 'refused') {
    const reason = view.reason ?? 'The run was refused.';
    tell(
      details?.includes(reason)
        ? details.trimEnd()
        : [reason, details?.trimEnd()].filter(Boolean).join('\n\n'),
    );
  } else {
    const asks = await Promise.all(view.asks.map((ask) => presentAsk(status, ask)));
    const summary = summaryText(status, steps, asks, Date.now(), suggests);
    (json ? tell : print)(summary);
  }
  if (json) printJson(statusJson(status));
  return view.exitCode ?? 1;
}

/** A run that is still opening has begun all the same if it is waiting for a person. */
function isUnderWay({ view }: Status): boolean {
  if (view.phase === 'opening') return view.asks.some(({ kind }) => kind !== 'action');
  return !runHasEnded(view);
}

function takenDown(status: Status): Status {
  return { ...status, state: 'interrupted', services: { worker: undefined, server: undefined } };
}
