import path from 'node:path';
import type { Progress } from '../agents/call.ts';
import { oneLine } from '../domain/text.ts';
import { readFrom } from '../jobs/read-log.ts';
import type { CallStep, Step } from './steps.ts';

const TAIL_BYTES = 8192;

/** Where a call's output is. A plain command has no progress file: only what it printed. */
export function outputFiles({ folder }: CallStep): { progress: string; stdout: string; stderr: string } {
  const inJob = (name: string): string => path.join(folder, 'agent', name);
  return { progress: inJob('progress.jsonl'), stdout: inJob('stdout.log'), stderr: inJob('stderr.log') };
}

/** The latest thing that a step did, in one line. */
export async function lastAction(step: Step): Promise<string> {
  if (step.kind === 'proof') return step.endedAt ? '' : 'running the checks';
  const files = outputFiles(step);
  const progress = await readFrom(files.progress, -TAIL_BYTES);
  if (progress) return oneLine(parseProgress(progress.toString()).at(-1)?.text ?? '');
  const printed = (await readFrom(files.stdout, -TAIL_BYTES))?.toString() ?? '';
  return oneLine(printed.trimEnd().split('\n').at(-1) ?? '');
}

/** Skips a line that is cut off, as the first or the last of a part of the file can be. */
export function parseProgress(text: string): Progress[] {
  return text.split('\n').flatMap((line) => {
    try {
      return line.startsWith('{"') ? [JSON.parse(line) as Progress] : [];
    } catch {
      return [];
    }
  });
}
