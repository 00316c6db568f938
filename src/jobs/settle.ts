import { rm } from 'node:fs/promises';
import { messageOf } from '../domain/text.ts';
import { writeJson } from '../home/files.ts';
import { type Identity, isAlive } from './identity.ts';
import type { JobResult } from './job.ts';
import { ProcessTree } from './process-tree.ts';
import { hasRecord, interruption, readIdentity, readResult, recordFile } from './records.ts';

/** Does what a dead runner left undone. Its processes end first, so that a worktree never has two writers. */
export async function settle(folder: string, runner: Identity | undefined): Promise<JobResult> {
  const recorded = await readResult(folder);
  if (recorded && !hasRecord(folder, 'kept')) return recorded;

  if (runner) await endOrphans(folder, runner);
  const result = recorded ?? { ending: interruption(folder), durationMs: 0 };
  try {
    await rm(recordFile(folder, 'kept'), { force: true });
    // A folder that was deleted stays deleted.
    if (!recorded && hasRecord(folder, 'claim')) await writeJson(recordFile(folder, 'exit'), result);
    return result;
  } catch (error) {
    return { ending: { kind: 'unrecorded', message: messageOf(error) }, durationMs: 0 };
  }
}

async function endOrphans(folder: string, runner: Identity): Promise<void> {
  const tree = new ProcessTree(runner);
  const command = await readIdentity(folder, 'command');
  if (command && isAlive(command)) tree.adoptGroup(command.pid);
  await tree.end();
}
