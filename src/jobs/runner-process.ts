// The detached process that runs jobs to their end, one at a time. It starts often, so it loads no library.
// Each job is a line on stdin. Exit 0 means that the last one's folder is claimed, by this runner or by another.
import { readFileSync, readSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../domain/text.ts';
import { createAtomically, writeJson } from '../system/files.ts';
import { pollUntil } from '../system/poll.ts';
import { ownIdentity } from '../system/process-identity.ts';
import { interruption, isClosed, recordFile } from './job-files.ts';
import type { ConversationHandler, Job, JobResult } from './job.ts';
import { Output } from './output.ts';
import { ProcessTree } from './process-tree.ts';
import { RUNNER_READY, takeReusePermit } from './runner-reuse.ts';
import { removeSandbox } from './sandbox/clean-up.ts';
import { Supervisor } from './supervisor.ts';

const CHECK_MS = 1000;
const CHUNK_BYTES = 64 * 1024;
const ENDING_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'];

const identity = ownIdentity();
const claim = JSON.stringify(identity);
const tree = new ProcessTree(identity);
const interrupted = new AbortController();

void main();

async function main(): Promise<void> {
  try {
    for (let job = readJob(); job && (await serve(job)); job = readJob()) tellWorker(RUNNER_READY);
    process.exit(0);
  } catch (error) {
    await tree.end();
    tellWorker(messageOf(error));
    process.exit(1);
  }
}

/** Gives nothing if the worker has closed stdin. */
function readJob(): Job | undefined {
  const chunks: Buffer[] = [];
  for (let isWhole = false; !isWhole;) {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    const chunk = buffer.subarray(0, readSync(0, buffer));
    chunks.push(chunk);
    isWhole = chunk.length === 0 || chunk.includes('\n');
  }
  const line = Buffer.concat(chunks).toString();
  return line ? (JSON.parse(line) as Job) : undefined;
}

function tellWorker(text: string): void {
  try {
    writeSync(1, text);
  } catch {
    // The worker that listened is gone.
  }
}

/** Gives whether this process can take another job. It then holds nothing of this one. */
async function serve(job: Job): Promise<boolean> {
  process.chdir(job.folder);
  const output = new Output(job);
  const result = await runToEnd(job, output);
  const mayGoOn = takeReusePermit(job.folder, identity);
  if (!mayGoOn || result?.ending.kind !== 'exited' || interrupted.signal.aborted || !tree.isEmpty)
    return false;
  output.close();
  for (const event of [...ENDING_SIGNALS, 'uncaughtException']) process.removeAllListeners(event);
  process.chdir('/');
  return true;
}

/** Gives nothing if the command was not this runner's to start. */
async function runToEnd(job: Job, output: Output): Promise<JobResult | undefined> {
  const { folder } = job;
  // All that takes time comes before the claim: a runner that dies until then is simply replaced.
  const handler = job.attendant && (await loadHandler(job.attendant.module));
  const supervisor = new Supervisor(job, tree, output);
  interrupted.signal.onabort = (): void => supervisor.end(interruption(folder));
  for (const signal of ENDING_SIGNALS) process.on(signal, () => interrupted.abort());
  process.on('uncaughtException', (error) => supervisor.fail(error));

  if (!(await createAtomically(recordFile(folder, 'claim'), claim))) return undefined;
  // `endJobs` closes and then looks for claims; we claim and then look whether it closed. One sees the other.
  if (isClosed(folder) || interrupted.signal.aborted) {
    await report(folder, { ending: interruption(folder), durationMs: 0 });
    return undefined;
  }
  const checking = setInterval(() => checkClaim(folder), CHECK_MS);
  const result = await supervisor.run(handler);
  if (job.keepsChildren && supervisor.hasChildren()) await reportAndKeep(folder, result);
  else {
    if (job.sandbox) {
      // The sandbox's first process may still be on its way out.
      if (job.keepsChildren) await tree.end();
      await removeSandbox(folder);
    }
    await report(folder, result);
  }
  clearInterval(checking);
  return result;
}

async function loadHandler(module: string): Promise<ConversationHandler> {
  const url = module.startsWith('file:') ? module : pathToFileURL(module).href;
  return ((await import(url)) as { attend: ConversationHandler }).attend;
}

function checkClaim(folder: string): void {
  // Notes children while their descent still shows, in case they drop both their group and their mark.
  tree.livePids();
  if (!holdsClaim(folder)) interrupted.abort();
}

/** False once the folder has been deleted. */
function holdsClaim(folder: string): boolean {
  try {
    return readFileSync(recordFile(folder, 'claim'), 'utf8') === claim;
  } catch {
    return false;
  }
}

async function report(folder: string, result: JobResult): Promise<void> {
  if (holdsClaim(folder)) await writeJson(recordFile(folder, 'exit'), result);
}

/** Stays for as long as the children do: they need a reader for their output, and someone to end them. */
async function reportAndKeep(folder: string, result: JobResult): Promise<void> {
  writeFileSync(recordFile(folder, 'kept'), '');
  await report(folder, result);
  tellWorker('\n');
  const { signal } = interrupted;
  await pollUntil(() => tree.livePids().length === 0, { everyMs: CHECK_MS, signal }).catch(() => undefined);
  await tree.end();
  await removeSandbox(folder);
  rmSync(recordFile(folder, 'kept'), { force: true });
}
