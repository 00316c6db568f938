// The review page of a project, in a real browser.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { need } from './needs.ts';
import type { Project } from './project.ts';

const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export function launchBrowser() {
  const executablePath = need('chromium');
  return chromium.launch({ executablePath, args: QUIET });
}

/** Starts `tidemill ui`, which ends with the project's other commands. */
export async function serve(project: Project, ...flags: string[]) {
  const command = project.start('ui', '--no-open', '--json', ...flags);
  const ended = command.then(({ all }) => Promise.reject(new Error(`tidemill ui has ended:\n${all}`)));
  const [line] = await Promise.race([once(createInterface(command.stdout), 'line'), ended]);
  return { url: JSON.parse(line).url as string, stop: () => (command.kill('SIGINT'), command) };
}
