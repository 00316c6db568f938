import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { type Progress, SETUP_LOGS } from '../../domain/evidence.ts';
import { oneLine, parseJson } from '../../domain/text.ts';
import { readDenials } from '../../jobs/sandbox/denial-log.ts';
import type { CallStep, StoredStep } from '../../evidence/steps.ts';
import { readFrom } from '../../jobs/read-log.ts';
import { listFolder, readText } from '../../system/files.ts';
import { type HookStep, type LoggedCommand, loggedCommands } from './logged-commands.ts';

export type StepEntry =
  | { kind: 'start' | 'end'; step: StoredStep }
  | { kind: 'command' | 'hook'; run: LoggedCommand }
  | { kind: 'progress'; progress: Progress }
  | { kind: 'setup' | 'stdout' | 'stderr' | 'denial'; text: string };

const TAIL_BYTES = 8192;
const NEWLINE = 0x0a;

/** Gives a function that reads what steps did, each time only what is new. */
export function logReader(): (steps: (StoredStep | HookStep)[], last: boolean) => Promise<StepEntry[]> {
  const offsets = new Map<string, number>();
  const opened = new Set<string>();
  const closed = new Set<string>();
  const listed = new Set<string>();

  /** Whole lines only while the file may grow, so that no line or character is split. */
  const fresh = async (file: string, complete: boolean): Promise<string> => {
    const offset = offsets.get(file) ?? 0;
    const bytes = (await readFrom(file, offset)) ?? Buffer.alloc(0);
    const length = complete ? bytes.length : bytes.lastIndexOf(NEWLINE) + 1;
    offsets.set(file, offset + length);
    return bytes.toString('utf8', 0, length).trimEnd();
  };
  const output = async (step: CallStep, complete: boolean): Promise<StepEntry[]> => {
    const { progress, stdout, stderr } = outputFiles(step);
    const said: StepEntry[] = existsSync(progress)
      ? parseProgress(await fresh(progress, complete)).map((line) => ({ kind: 'progress', progress: line }))
      : [{ kind: 'stdout', text: await fresh(stdout, complete) }];
    return [...said, { kind: 'stderr', text: await fresh(stderr, complete) }];
  };

  return async (steps, last) => {
    const entries: StepEntry[] = [];
    for (const step of steps.filter(({ folder }) => !closed.has(folder))) {
      if (step.kind === 'hooks') {
        entries.push(...step.runs.map((run): StepEntry => ({ kind: 'hook', run })));
        closed.add(step.folder);
        continue;
      }
      if (!opened.has(step.folder)) entries.push(...(await setupOutput(step)), { kind: 'start', step });
      opened.add(step.folder);
      const ended = step.endedAt !== undefined;
      const commands = (await loggedCommands(step)).filter(({ path }) => !listed.has(path));
      for (const { path } of commands) listed.add(path);
      const isFirst = ({ label }: LoggedCommand): boolean =>
        step.kind === 'proof' || !label.startsWith('after-agent');
      entries.push(...commands.filter(isFirst).map(commandEntry));
      if (step.kind === 'call') entries.push(...(await output(step, ended || last)));
      entries.push(...commands.filter((run) => !isFirst(run)).map(commandEntry));
      for (const text of await readDenials(step.folder)) {
        if (!listed.has(step.folder + text)) entries.push({ kind: 'denial', text });
        listed.add(step.folder + text);
      }
      if (ended) entries.push({ kind: 'end', step });
      if (ended) closed.add(step.folder);
    }
    return entries;
  };
}

function commandEntry(run: LoggedCommand): StepEntry {
  return { kind: 'command', run };
}

/** Set-up has ended by the time that its step has a record. */
async function setupOutput({ folder }: StoredStep): Promise<StepEntry[]> {
  const entries: StepEntry[] = [];
  const scopes = await readdir(folder, { withFileTypes: true }).catch(() => []);
  for (const scope of scopes.filter((entry) => entry.isDirectory())) {
    const logs = path.join(folder, scope.name, SETUP_LOGS);
    for (const name of (await listFolder(logs)).sort((a, b) => parseInt(a) - parseInt(b)))
      entries.push({ kind: 'setup', text: (await readText(path.join(logs, name))) ?? '' });
  }
  return entries;
}

/** Where a call's output is. A plain command has no progress file: only what it printed. */
function outputFiles({ folder }: CallStep): { progress: string; stdout: string; stderr: string } {
  const inJob = (name: string): string => path.join(folder, 'agent', name);
  return { progress: inJob('progress.jsonl'), stdout: inJob('stdout.log'), stderr: inJob('stderr.log') };
}

/** The latest thing that a step did, in one line. */
export async function lastAction(step: StoredStep): Promise<string> {
  if (step.kind === 'proof') return step.endedAt ? '' : 'running the checks';
  const files = outputFiles(step);
  const progress = await readFrom(files.progress, -TAIL_BYTES);
  if (progress) return oneLine(parseProgress(progress.toString()).at(-1)?.text ?? '');
  const printed = (await readFrom(files.stdout, -TAIL_BYTES))?.toString() ?? '';
  return oneLine(printed.trimEnd().split('\n').at(-1) ?? '');
}

/** Skips a line that is cut off, as the first or the last of a part of the file can be. */
function parseProgress(text: string): Progress[] {
  return text
    .split('\n')
    .flatMap((line) => (line.startsWith('{"') && (parseJson(line) as Progress | undefined)) || []);
}
