import { createReadStream } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { clip, withoutControls, withPathsFrom } from '../../domain/text.ts';
import { logFile } from '../../jobs/job-files.ts';
import { lstatOf, unlessMissing } from '../../system/files.ts';

const READ_BYTES = 2 * 1024 * 1024;
const EXCERPT_LENGTH = 6000;
const LINE_LENGTH = 500;
const LINES_BEFORE_FAILURE = 4;
const GAP = '[…]';

const FAILURE =
  /^\s*(not ok\b|[✖✗✘×●] |--- FAIL|E {3}|\d+\) )|\b(FAIL|FAILED|FAILURES?|ERROR|Traceback|panicked)\b|(Error|Exception|\berror|\bpanic)(\[\w+\]| \w+\d)?:/;
const SUCCESS = /^\s*(ok\b|[✓✔√] |# Subtest|PASS\b)|\b(PASSED|ok)\b\s*(\[.*\])?$/;

/** The part of a job's output that best explains a failure, with no path that leads into the worktree. */
export async function excerptOfJob(job: string, worktree: string): Promise<string> {
  const real = (await unlessMissing(realpath(worktree))) ?? worktree;
  const roots = [real, worktree].sort((a, b) => b.length - a.length);
  return excerpt(await readEnds(logFile(job, 'stdout')), roots);
}

/** The surroundings of the first failure, and the end. */
export function excerpt(output: string, roots: string[]): string {
  const plain = withoutControls(output.replace(/\r\n?/g, '\n'));
  const whole = roots.reduce(relativeTo, plain).trimEnd();
  if (whole.length <= EXCERPT_LENGTH) return whole;

  const lines = whole.split('\n').map((line) => clip(line, LINE_LENGTH));
  const lastOf = (room: number): string[] => fitting(lines.toReversed(), room).reverse();
  const failure = lines.findIndex((line) => FAILURE.test(line) && !SUCCESS.test(line));
  const end = lastOf(EXCERPT_LENGTH);
  if (end.length === lines.length) return end.join('\n');
  if (failure < 0 || failure >= lines.length - end.length) return [GAP, ...end].join('\n');

  const start = Math.max(0, failure - LINES_BEFORE_FAILURE);
  const around = fitting(lines.slice(start), EXCERPT_LENGTH / 2);
  return [...(start > 0 ? [GAP] : []), ...around, GAP, ...lastOf(EXCERPT_LENGTH / 2)].join('\n');
}

function relativeTo(output: string, root: string): string {
  return [`file://${encodeURI(root)}`, `file://${root}`, root].reduce(
    (rest, spelling) => withPathsFrom(spelling, rest),
    output,
  );
}

function fitting(lines: string[], room: number): string[] {
  let used = 0;
  const overflow = lines.findIndex((line) => (used += line.length + 1) > room);
  return overflow < 0 ? lines : lines.slice(0, overflow);
}

async function readEnds(log: string): Promise<string> {
  const size = lstatOf(log)?.size;
  if (!size) return '';
  if (size <= 2 * READ_BYTES) return text(createReadStream(log));
  const beginning = await text(createReadStream(log, { end: READ_BYTES }));
  return `${beginning}\n${GAP}\n${await text(createReadStream(log, { start: size - READ_BYTES }))}`;
}
