// The runs of checks, probes and hooks that `logs` lists.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { isOwnerOfStory } from '../../domain/child-ids.ts';
import { type CheckResult, passed, type StepRecord } from '../../domain/evidence.ts';
import { escapeRegExp, safeName } from '../../domain/text.ts';
import { readStorySteps, type StoredStep } from '../../evidence/steps.ts';
import { listFolder, readJson } from '../../system/files.ts';
import { type Project, stepsFolder } from '../../system/home-layout.ts';
import { type CommandRun, readCommandRuns, stepFoldersOf, subjectOfChecks } from './command-runs.ts';

export interface LoggedCommand extends CommandRun {
  /** Set for a run whose failure counted. */
  failure?: Pick<CheckResult, 'output' | 'log'>;
}

/** The hooks around a landing, whose steps leave no record of their own. */
export interface HookStep {
  kind: 'hooks';
  folder: string;
  startedAt: number;
  runs: CommandRun[];
}

/** A story's own steps, the merges that it was in, and the hooks around those, oldest first. */
export async function readLoggedSteps(
  project: Project,
  epoch: string,
  story: string,
): Promise<(StoredStep | HookStep)[]> {
  const steps: (StoredStep | HookStep)[] = await readStorySteps(project, epoch, story);
  const name = escapeRegExp(safeName(story));
  const hook = new RegExp(`^(before-merge|after-land)-${name}-\\d+(~\\d+)?/`);
  const isConcerned = (owner: string): boolean => owner.startsWith('merge-') || isOwnerOfStory(owner, story);
  const all = stepsFolder(project, epoch);
  for (const each of (await listFolder(all)).filter(isConcerned))
    for (const folder of await stepFoldersOf(path.join(all, each))) {
      const record = await readJson<StepRecord>(path.join(folder, 'step.json'));
      if (record?.kind === 'proof' && record.batch?.includes(story)) steps.push({ ...record, folder });
      // Until its result is there, a hook that blocks may yet give the step a record.
      if (record || !existsSync(path.join(folder, 'result.json'))) continue;
      const runs = (await readCommandRuns(folder)).filter(
        (run) => run.kind === 'hook' && hook.test(jobName(run.path)),
      );
      if (runs[0]) steps.push({ kind: 'hooks', folder, startedAt: runs[0].startedAt, runs });
    }
  return steps.sort((a, b) => a.startedAt - b.startedAt);
}

/** Those that have ended, in order. Set-up is shown apart, with its output. */
export async function loggedCommands(step: StoredStep): Promise<LoggedCommand[]> {
  const runs = (await readCommandRuns(step.folder)).filter(
    ({ kind, endedAt }) => kind !== 'set-up' && endedAt,
  );
  if (step.kind === 'call') return runs;
  const results = [...step.checks, ...(step.probes ?? []).map(({ withChange }) => withChange)];
  const isOf = (run: CommandRun, { log }: CheckResult): boolean =>
    jobName(run.path) === jobName(path.dirname(log));
  // A pass that was remembered has no run, and nor has any check of the first release.
  const unrun = results.filter((result) => result.cached || !runs.some((run) => isOf(run, result)));
  return [
    ...unrun.map((result, index): LoggedCommand => ({
      kind: 'check',
      command: result.command,
      label: [subjectOfChecks(step.folder), result.purpose].filter(Boolean).join(', '),
      path: `${step.folder}#${index}`,
      startedAt: step.startedAt,
      result: result.cached ? 'not run, since it has passed on the same files' : result.verdict,
      failure: passed(result) ? undefined : result,
    })),
    ...runs.map((run) => ({
      ...run,
      failure: results.find((result) => isOf(run, result) && !passed(result)),
    })),
  ];
}

/** The same on every machine. */
function jobName(folder: string): string {
  return folder.split(path.sep).slice(-2).join('/');
}
