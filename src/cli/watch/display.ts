import { createLogUpdate } from 'log-update';
import type { Status } from '../../client/runs/read-status.ts';
import { failureReader, lastActions } from '../../client/status.ts';
import type { RunView } from '../../domain/run-view.ts';
import { withoutControls } from '../../domain/text.ts';
import { added, openingView } from '../../domain/run-view-helpers.ts';
import { isScreen } from '../output.ts';
import { presentAsk } from '../views/asks.ts';
import { changeLines, failureLine } from '../views/changes.ts';
import { liveFrame } from '../views/live.ts';
import { baseCommandLine } from '../views/status.ts';

/** Shows a run as it goes. */
export interface Display {
  show(status: Status): Promise<void>;
  /** A message that stays. */
  say(text: string): void;
  /** Sets the line that says which keys do what. */
  offer(keys: (status: Status) => string): void;
  /** Leaves the terminal to `use` for a while. */
  lend(use: () => Promise<void>): Promise<void>;
  close(): void;
}

/** A table that is redrawn on a terminal, and plain lines anywhere else. */
export function openDisplay(stream: NodeJS.WriteStream): Display {
  return isScreen(stream) ? liveTable(stream) : plainLines(stream);
}

function plainLines(stream: NodeJS.WriteStream): Display {
  let last: Status | undefined;
  const readFailures = failureReader();
  const say = (text: string): void => void stream.write(`${withoutControls(text)}\n`);
  return {
    async show(status) {
      const before = viewBefore(last, status);
      if (!last && status.view.phase === 'opening') say('First, set-up and the checks run on the base.');
      const known = new Set(last?.onBase.map(({ path }) => path));
      status.onBase
        .filter(({ path }) => !known.has(path))
        .map(baseCommandLine)
        .forEach(say);
      if (last && last.state !== status.state && !status.view.endedAt) say(`The run is ${status.state}.`);
      (await readFailures(before, status)).map(failureLine).forEach(say);
      changeLines(before, status.view).forEach(say);
      (await news(last, status)).forEach(say);
      last = status;
    },
    say,
    offer: () => undefined,
    lend: (use) => use(),
    close: () => undefined,
  };
}

function liveTable(stream: NodeJS.WriteStream): Display {
  const update = createLogUpdate(stream, { showCursor: true });
  let last: Status | undefined;
  const readFailures = failureReader();
  let actions = new Map<string, string>();
  let keys: (status: Status) => string = () => '';
  let held: string[] | undefined;

  const draw = (): void => {
    if (!last || held) return;
    const size = { width: stream.columns || 80, height: stream.rows || 24 };
    const screen = { ...size, coloured: !process.env.NO_COLOR, footer: keys(last) };
    update(liveFrame(last, actions, screen, Date.now()));
  };
  const say = (text: string): void => {
    if (held) return void held.push(text);
    update.clear();
    stream.write(`${withoutControls(text)}\n`);
    draw();
  };
  return {
    async show(status) {
      const notices = added(last?.view.notices ?? [], status.view.notices).map(({ text }) => text);
      const failures = await readFailures(viewBefore(last, status), status);
      const messages = [...failures.map(failureLine), ...notices, ...(await news(last, status))];
      actions = await lastActions(status);
      last = status;
      messages.forEach(say);
      draw();
    },
    say,
    offer(offered) {
      keys = offered;
      draw();
    },
    async lend(use) {
      update.clear();
      const messages: string[] = (held = []);
      try {
        await use();
      } finally {
        held = undefined;
        messages.forEach(say);
      }
    },
    close() {
      update.clear();
      held = [];
    },
  };
}

function viewBefore(last: Status | undefined, { view }: Status): RunView {
  return last?.view ?? openingView(view.epoch, view.startedAt);
}

async function news(last: Status | undefined, status: Status): Promise<string[]> {
  const known = new Set(last?.view.asks.map(({ id }) => id));
  const asks = status.view.asks.filter(({ id }) => !known.has(id));
  const presented = await Promise.all(asks.map((ask) => presentAsk(status, ask)));
  return [...added(last?.warnings ?? [], status.warnings), ...presented.map((lines) => lines.join('\n'))];
}
