// The commands that steps have run, and what each run was for.
import path from 'node:path';
import { COMMAND_RECORD, type CommandRecord } from '../../domain/evidence.ts';
import { folderEntries, listFolder, readJson } from '../../system/files.ts';

export interface CommandRun extends CommandRecord {
  /** What it was run for, such as "candidate" or "mutant 3". */
  label: string;
  /** Without `COMMAND_RECORD`. For a check, that is its job's folder. */
  path: string;
}

/** By the name under which a step keeps a run's jobs. The first that matches counts. */
const LABELS: [RegExp, string][] = [
  [/^((?:before|after)-(?:agent|merge|land)|run-end)\b.*/, '$1 hook'],
  [/^probe-(\d+)-on-base$/, 'probe $1, on the base'],
  [/^canary-on-base$/, 'canary, on the base'],
  [/^.*-on-(run-)?base$/, 'base, to see if it fails there too'],
  [/^(probe|mutant)-(\d+).*/, '$1 $2'],
  [/^base-results.*/, 'base, to list its tests'],
  [/^base(-[\d-]+)?$/, 'base'],
  [/^base-judges$/, "base's checkers"],
  [/^(base-|first-tests|added-tests|without-removals).*/, "base's tests"],
  [/^new-tests$/, 'new tests, on the base'],
  [/^for-files-.*/, 'candidate, only the tests concerned'],
  [/^reproduce-base-.*/, 'Reproduce, on the base'],
  [/^reproduce.*/, 'Reproduce'],
];

/** Oldest first. */
export async function readCommandRuns(step: string): Promise<CommandRun[]> {
  const runs: CommandRun[] = [];
  for (const scope of (await folderEntries(step)).filter((entry) => entry.isDirectory())) {
    const folder = path.join(step, scope.name);
    for (const name of (await listFolder(folder)).filter((each) => each.endsWith(COMMAND_RECORD))) {
      const record = await readJson<CommandRecord>(path.join(folder, name));
      const stem = path.join(folder, name.slice(0, -COMMAND_RECORD.length));
      if (record) runs.push({ ...record, label: labelOf(step, scope.name, record), path: stem });
    }
  }
  return runs.sort((a, b) => a.startedAt - b.startedAt);
}

/** The folders of a workflow's steps, oldest first. */
export async function stepFoldersOf(owner: string): Promise<string[]> {
  const numbers = (await listFolder(owner)).map(Number).filter(Number.isInteger);
  return numbers.sort((a, b) => a - b).map((number) => path.join(owner, String(number)));
}

/** What a step's own checks are run on. */
export function subjectOfChecks(step: string): string {
  return /^(merge|wave)-/.exec(path.basename(path.dirname(step)))?.[1] ?? 'candidate';
}

function labelOf(step: string, scope: string, { kind, purpose, isRetry }: CommandRecord): string {
  if (kind === 'set-up') return kind;
  const name = scope.replace(/(-beside)?(~\d+)?$/, '');
  const [pattern, label] = LABELS.find(([each]) => each.test(name)) ?? [];
  const own = name.startsWith('checks') ? [subjectOfChecks(step), purpose] : [name];
  return [...(pattern && label ? [name.replace(pattern, label)] : own), isRetry && 'retry']
    .filter(Boolean)
    .join(', ');
}
