// The detached process that runs one job to its end. It starts for every call and check, so it loads no library.
// The job arrives on stdin. Exit 0 means that the folder is claimed, by this runner or by another.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../domain/text.ts';
import { createAtomically, writeJson } from '../system/files.ts';
import { pollUntil } from '../system/poll.ts';
import { ownIdentity } from '../system/process-identity.ts';
import { interruption, isClosed, recordFile } from './job-files.ts';
import type { ConversationHandler, Job, JobResult } from './job.ts';
import { Output } from './output.ts';
import { ProcessTree } from './process-tree.ts';
import { removeSandbox } from './sandbox/clean-up.ts';
import { Supervisor } from './supervisor.ts';

const CHECK_MS = 1000;

const identity = ownIdentity();
const claim = JSON.stringify(identity);
const tree = new ProcessTree(identity);
const interrupted = new AbortController();

// The worker that listens may be gone.
process.stdout.on('error', () => undefined);
void main();

async function main(): Promise<void> {
  try {
    await runToEnd(JSON.parse(readFileSync(0, 'utf8')) as Job);
    process.exit(0);
  } catch (error) {
    await tree.end();
    process.stdout.write(messageOf(error), () => process.exit(1));
  }
}

async function runToEnd(job: Job): Promise<void> {
  const { folder } = job;
  // All that takes time comes before the claim: a runner that dies until then is simply replaced.
  const handler = job.attendant && (await loadHandler(job.attendant.module));
  const supervisor = new Supervisor(job, tree, new Output(job));
  interrupted.signal.addEventListener('abort', () => supervisor.end(interruption(folder)));
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => interrupted.abort());
  process.on('uncaughtException', (error) => supervisor.fail(error));

  if (!(await createAtomically(recordFile(folder, 'claim'), claim))) return;
  // `endJobs` closes and then looks for claims; we claim and then look whether it closed. One sees the other.
  if (isClosed(folder) || interrupted.signal.aborted) {
    return report(folder, { ending: interruption(folder), durationMs: 0 });
  }
  setInterval(() => checkClaim(folder), CHECK_MS);
  const result = await supervisor.run(handler);
  if (job.keepsChildren && supervisor.hasChildren()) return reportAndKeep(folder, result);
  if (job.sandbox) {
    // The sandbox's first process may still be on its way out.
    if (job.keepsChildren) await tree.end();
    await removeSandbox(folder);
  }
  await report(folder, result);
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
  process.stdout.write('\n');
  const { signal } = interrupted;
  await pollUntil(() => tree.livePids().length === 0, { everyMs: CHECK_MS, signal }).catch(() => undefined);
  await tree.end();
  await removeSandbox(folder);
  rmSync(recordFile(folder, 'kept'), { force: true });
}
