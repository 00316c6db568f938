import { once } from 'node:events';
import open from 'open';
import { servePage } from '../../web/server.ts';
import { print, printJson, tell } from '../output.ts';

export interface UiOptions {
  dir: string;
  port?: number;
  open: boolean;
  json?: boolean;
}

export async function uiCommand({ dir, port, open: opens, json }: UiOptions): Promise<void> {
  const interrupted = Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)));
  const { url, singleUseUrl, close } = await servePage(dir, port);
  if (json) printJson({ url }, { compact: true });
  else print(`Review page: ${url}`);
  tell('Whoever has this address can act as you. Ctrl-C closes the page, and leaves any run going.');
  if (opens) await openBrowser(singleUseUrl());
  await interrupted;
  await close();
}

/** A machine may have no browser, and the page is then reached through a tunnel. */
async function openBrowser(url: string): Promise<void> {
  const explain = (): void => tell('No browser could be opened. Open the address yourself.');
  await open(url).then((opener) => opener.on('error', explain), explain);
}
