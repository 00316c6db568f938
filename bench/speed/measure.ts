import { Client, Connection } from '@temporalio/client';
import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Home } from '../../test/support/home.ts';
import { workerOf } from '../../test/support/processes.ts';
import { type Options, type Project } from '../../test/support/project.ts';

/** Gives a project a home, and so a server and a worker, of its own. */
export async function inProject<Result>(options: Options, use: (project: Project) => Promise<Result>) {
  const home = new Home();
  try {
    return await use(home.project(options));
  } finally {
    await home.remove();
  }
}

/** Times one `tidemill run`, from its first agent call to its exit. Every story must land. */
export async function measureRun(project: Project) {
  const over = new AbortController();
  const memory = peakMemory(project, over.signal);
  const { stories, services } = await project.run().finally(() => over.abort());
  const seconds = (Date.now() - firstCallAt(project)) / 1000;
  if (project.landed().length !== stories.length) throw new Error('Not every story landed exactly once');
  return {
    seconds,
    memory: await memory,
    calls: project.calls().length,
    ...(await historyOf(services.server.address)),
  };
}

function firstCallAt({ notes }: Project) {
  const prompts = fs.readdirSync(notes).filter((name) => name.endsWith('.1'));
  return Math.min(...prompts.map((name) => fs.statSync(path.join(notes, name)).mtimeMs));
}

/** The worker's resident size in bytes. */
async function peakMemory(project: Project, over: AbortSignal) {
  let peak = 0;
  for (; !over.aborted; await sleep(1000)) {
    const pid = await workerOf(project);
    if (!pid) continue;
    const { stdout } = await execa('ps', ['-o', 'rss=', '-p', String(pid)], { reject: false });
    peak = Math.max(peak, Number(stdout) * 1024);
  }
  return peak;
}

async function historyOf(address: string) {
  const connection = await Connection.connect({ address });
  const lengths: number[] = [];
  for await (const { historyLength } of new Client({ connection }).workflow.list())
    lengths.push(historyLength);
  await connection.close();
  return { events: lengths.reduce((sum, length) => sum + length), longestHistory: Math.max(...lengths) };
}
