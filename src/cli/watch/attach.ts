import { constants } from 'node:os';
import { readText } from '../../home/files.ts';
import { statusJson } from '../../report/status-json.ts';
import { followRun } from '../../runs/follow.ts';
import type { Link } from '../../runs/link.ts';
import { runFile } from '../../runs/receipts.ts';
import { readStatus, type Status } from '../../runs/status.ts';
import { readSteps } from '../../runs/steps.ts';
import { print, printJson, tell } from '../output.ts';
import { isInteractive } from '../prompt.ts';
import { presentAsk } from '../views/asks.ts';
import { summaryText } from '../views/status.ts';
import { openDisplay } from './display.ts';
import { type Session, takeKeyboard } from './keyboard.ts';

export interface AttachOptions {
  /** Leaves as soon as the run is under way. */
  detach?: boolean;
  json?: boolean;
  /** False where the usual next commands would act on another repository. */
  suggests?: boolean;
}

type Leaving = { kind: 'ended'; status: Status } | { kind: 'detached'; exitCode: number } | { kind: 'down' };

const DETACHED =
  'The run goes on in the background. `tidemill run` attaches to it; `tidemill stop` stops it.';
const TAKEN_DOWN = 'Stopped by `tidemill down`. `tidemill run` goes on from here.';

/** Shows a run until it ends or the user leaves, and gives the exit code. `remarks` are said when they come. */
export async function attach(
  link: Link,
  epoch: string,
  options: AttachOptions,
  remarks?: Promise<string[]>,
): Promise<number> {
  const display = openDisplay(process.stderr);
  const said = remarks?.then((lines) => lines.forEach((line) => display.say(line)));
  let latest: ReturnType<Session['latest']> = { link, status: undefined };
  let leave: (leaving: Leaving) => void = () => undefined;
  const left = new Promise<Leaving>((resolve) => (leave = resolve));
  const detach = (exitCode = 0): void => leave({ kind: 'detached', exitCode });

  const follow = async (): Promise<Leaving> => {
    for await (const run of followRun(link, epoch, (text) => display.say(text))) {
      const status = await readStatus(link.project, run, latest.status);
      await display.show(status);
      if (!run.live) return { kind: 'ended', status };
      latest = { link: run.link, status };
      if (options.detach && isUnderWay(status)) return { kind: 'detached', exitCode: 0 };
    }
    return { kind: 'down' };
  };

  const interactive = isInteractive() && !options.detach;
  const release = interactive ? takeKeyboard({ display, latest: () => latest, detach }) : undefined;
  for (const signal of ['SIGHUP', 'SIGTERM', ...(interactive ? [] : ['SIGINT' as const])] as const) {
    process.once(signal, () => detach(128 + constants.signals[signal]));
  }
  const followed = follow().finally(() => said);
  const leaving = await Promise.race([followed, left]).finally(() => {
    release?.();
    display.close();
  });

  if (leaving.kind === 'ended') return conclude(leaving.status, options);
  tell(leaving.kind === 'down' ? TAKEN_DOWN : DETACHED);
  if (options.json && latest.status) {
    printJson(statusJson(leaving.kind === 'down' ? takenDown(latest.status) : latest.status));
  }
  return leaving.kind === 'down' ? 3 : leaving.exitCode;
}

/** Says how a run ended. */
async function conclude(status: Status, { json, suggests }: AttachOptions): Promise<number> {
  const { project, view } = status;
  if (view.phase === 'refused') {
    const details = await readText(runFile(project, view.epoch, 'refusal.txt'));
    const reason = view.reason ?? 'The run was refused.';
    tell(
      details?.includes(reason)
        ? details.trimEnd()
        : [reason, details?.trimEnd()].filter(Boolean).join('\n\n'),
    );
  } else {
    const asks = await Promise.all(view.asks.map((ask) => presentAsk(status, ask)));
    const summary = summaryText(status, await readSteps(project, view.epoch), asks, Date.now(), suggests);
    (json ? tell : print)(summary);
  }
  if (json) printJson(statusJson(status));
  return view.exitCode ?? 1;
}

/** A run that is still opening has begun all the same if it is waiting for a person. */
function isUnderWay({ view }: Status): boolean {
  if (view.phase === 'opening') return view.asks.some(({ kind }) => kind !== 'action');
  return view.phase !== 'refused';
}

function takenDown(status: Status): Status {
  return { ...status, state: 'interrupted', services: { worker: undefined, server: undefined } };
}
