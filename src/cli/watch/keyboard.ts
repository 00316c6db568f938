import { emitKeypressEvents, type Key } from 'node:readline';
import type { Where } from '../../client/runs/find-project.ts';
import type { Status } from '../../client/runs/read-status.ts';
import { stopRun } from '../../client/steer.ts';
import { messageOf } from '../../domain/text.ts';
import { answerInPlace } from './answering.ts';
import type { Display } from './display.ts';

export interface KeyboardTarget {
  display: Display;
  project: Where;
  /** The run as it was last seen. */
  latest(): Status | undefined;
  detach(): void;
}

const LEAVING = '[d] detach   [s] stop after the running steps   [n] stop now   [Esc] stay';

/** Lets the person at the terminal answer asks, detach or stop. Gives the function that lets go of the keyboard. */
export function takeKeyboard(session: KeyboardTarget): () => void {
  const { display } = session;
  const { stdin } = process;
  let leaving = false;
  let stopping = false;

  const stop = async (now: boolean): Promise<void> => {
    stopping = true;
    display.say(now ? 'Stopping now. The work is saved.' : 'Stopping once the running steps end.');
    await stopRun(session.project, { now });
  };
  const answer = async (): Promise<void> => {
    const status = session.latest();
    if (!status?.view.asks.length) return;
    release();
    await display.lend(() => answerInPlace(status)).finally(listen);
  };
  const obey = async ({ name, ctrl }: Key): Promise<void> => {
    const interrupt = ctrl === true && name === 'c';
    const wasLeaving = leaving;
    leaving = interrupt && !wasLeaving;
    display.offer(keys);
    if (ctrl && name === 'z') suspend();
    else if (wasLeaving && (interrupt || name === 'n')) await stop(true);
    else if (wasLeaving && name === 's') await stop(false);
    else if (wasLeaving && name === 'd') session.detach();
    else if (name === 'a') await answer();
  };
  const keys = ({ view }: Status): string => {
    if (leaving) return LEAVING;
    const answering = view.asks.length > 0 ? '[a] answer here   ' : '';
    return `${answering}[Ctrl-C] ${stopping ? 'detach or stop now' : 'detach or stop'}`;
  };
  const onKey = (_: unknown, key: Key): void => {
    obey(key).catch((error: unknown) => display.say(messageOf(error)));
  };
  const onInterrupt = (): void => onKey(undefined, { name: 'c', ctrl: true });
  const listen = (): void => void stdin.setRawMode(true).on('keypress', onKey).resume();
  const release = (): void => void stdin.off('keypress', onKey).setRawMode(false).pause();
  const suspend = (): void => {
    release();
    process.kill(process.pid, 'SIGTSTP');
    listen();
  };

  emitKeypressEvents(stdin);
  // Reading from a terminal that was closed fails, and a closed terminal only detaches.
  stdin.on('error', () => session.detach());
  process.on('SIGINT', onInterrupt);
  display.offer(keys);
  listen();
  return () => {
    process.off('SIGINT', onInterrupt);
    release();
  };
}
