import fs from 'node:fs';
import path from 'node:path';
import { Home } from '../../test/support/home.ts';
import { type Options, type Project } from '../../test/support/project.ts';
import { watchResources } from './resources.ts';

/** Gives a project a home, and so a server and a worker, of its own. */
export async function inProject<Result>(options: Options, use: (project: Project) => Promise<Result>) {
  const home = new Home();
  try {
    return await use(home.project(options));
  } finally {
    await home.remove();
  }
}

/** Measures one `tidemill run`, from its first agent call to its exit. Every story must land. */
export async function measureRun(project: Project) {
  const began = Date.now();
  const command = project.start('run', '--json');
  const resources = watchResources(project, command);
  const { exitCode, stdout, all } = await command;
  const ended = Date.now();
  const { cpuSeconds, memory } = await resources;
  if (exitCode !== 0) throw new Error(`The run exited with ${exitCode}.\n${all}`);
  const { stories, services } = JSON.parse(stdout);
  if (project.landed().length !== stories.length) throw new Error('Not every story landed exactly once');
  const firstCall = Math.min(...promptsOf(project).map(({ mtimeMs }) => mtimeMs));
  return {
    seconds: (ended - firstCall) / 1000,
    secondsToStart: (firstCall - began) / 1000,
    cpuSeconds,
    memory,
    calls: project.calls().length,
    address: services.server.address as string,
  };
}

/** The scripted agent keeps each prompt in a file, which it writes first of all. */
export function promptsOf({ notes }: Project, start = '') {
  const names = fs.readdirSync(notes).filter((name) => name.startsWith(start) && /^[^.].*\.\d+$/.test(name));
  return names.map((name) => fs.statSync(path.join(notes, name)));
}
