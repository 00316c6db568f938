// A hook gets its event as JSON on stdin. It blocks by exiting non-zero, and speaks by what it prints.
import path from 'node:path';
import { passed, type Rejection } from '../domain/evidence.ts';
import type { Hook, HookName } from '../domain/settings.ts';
import { fenced, messageOf, oneLine, safeName } from '../domain/text.ts';
import { describeEnding, neverStarted, succeeded } from '../jobs/classify-ending.ts';
import { buildJob, readLog, runJob } from '../jobs/index.ts';
import { recordCommand } from '../repository/worktrees/command-records.ts';
import { mostInterruptions } from '../repository/worktrees/run-command.ts';
import type { Worktree } from '../repository/worktrees/types.ts';
import { directivesIn } from './hook-output.ts';
import { masked, plainCheck, RepositoryStep } from './step.ts';

export interface HookEvent extends Record<string, unknown> {
  event: HookName;
  story?: string;
}

interface HookVerdict {
  rejection?: Rejection;
  /** What they add to the agent's prompt. */
  prompt: string[];
  ask?: string;
}

interface CleanWorktree {
  commit: string;
  base: string;
  lane: 'story' | 'merge';
}

export interface WorktreeInUse extends Pick<Worktree, 'access'> {
  cwd: string;
  variables: Record<string, string>;
}

type HookPlace = CleanWorktree | WorktreeInUse;

/** One of an event's hooks, by its position, with the command to run for it. */
interface ChosenHook {
  index: number;
  command: string;
}

interface HookJob extends Hook {
  command: string;
  name: string;
  input: string;
}

interface HookResult {
  verdict: 'passed' | 'failed' | 'cannot-start';
  output: string;
}

const OUTPUT_BYTES = 16_000;

/**
 * Runs the event's hooks in order, up to the first that fails. One that cannot start is the machine's fault.
 * A hook with `files` runs only as the `chosen` one.
 */
export async function runHooks(
  step: RepositoryStep,
  event: HookEvent,
  place: HookPlace,
  chosen?: ChosenHook,
): Promise<HookVerdict> {
  const { repo } = step;
  const input = `${JSON.stringify({ repository: repo.root, branch: repo.branch, ...event })}\n`;
  // One step can tell of several stories.
  const stem = [event.event, event.story && safeName(event.story)].filter(Boolean).join('-');
  const combined: HookVerdict = { prompt: [] };
  for (const [index, hook] of repo.settings.hooks[event.event].entries()) {
    if (chosen ? chosen.index !== index : hook.files) continue;
    const job = { ...hook, command: chosen?.command ?? hook.run, name: `${stem}-${index + 1}`, input };
    const { verdict, output } =
      'cwd' in place ? await runInPlace(step, job, place) : await runInClean(step, job, place);
    const title = `The ${event.event} hook \`${oneLine(hook.run, 100)}\``;
    if (verdict === 'cannot-start') throw new Error(`${title} cannot start: ${oneLine(output, 400)}`);
    if (verdict === 'failed') {
      const summary = `${title} failed`;
      return {
        ...combined,
        rejection: { kind: 'hook', summary, detail: `${summary}:\n\n${fenced(output)}` },
      };
    }
    const { prompt, ask } = directivesIn(output);
    combined.prompt.push(...prompt);
    combined.ask ??= ask;
  }
  return combined;
}

/** For hooks that come after the fact, which can stop nothing. Gives a warning if one failed. */
export async function runAfterHooks(
  step: RepositoryStep,
  event: HookEvent,
  place: HookPlace,
  chosen?: ChosenHook,
): Promise<string[]> {
  try {
    const { rejection } = await runHooks(step, event, place, chosen);
    return rejection ? [oneLine(rejection.detail.replaceAll('```', ''), 400)] : [];
  } catch (error) {
    step.signal.throwIfAborted();
    return [oneLine(masked(messageOf(error)), 400)];
  }
}

async function runInPlace(step: RepositoryStep, hook: HookJob, place: WorktreeInUse): Promise<HookResult> {
  const { repo } = step;
  const scope = step.scope(hook.name);
  for (let start = 1; ; start++) {
    const folder = path.join(scope.folder, String(start));
    const job = buildJob(repo.settings, {
      folder,
      command: hook.command,
      cwd: place.cwd,
      env: { ...repo.environment, ...place.variables },
      access: hook.sandbox === false ? 'unlimited' : await place.access(step.folder),
      input: hook.input,
      timeoutMs: hook.timeout,
    });
    const recordEnd = await recordCommand(scope.folder, String(start), {
      kind: 'hook',
      command: hook.run,
      isRetry: start > 1,
    });
    const { ending } = await runJob(job, scope.signal);
    await recordEnd(succeeded(ending) ? 'green' : ending.kind === 'exited' ? 'red' : ending.kind);
    if (ending.kind === 'lost' && start <= mostInterruptions(scope)) continue;
    if (['lost', 'ended', 'unrecorded'].includes(ending.kind))
      throw new Error(`The hook \`${hook.run}\` gave no verdict. ${describeEnding(ending)}`);

    const stdout = await readLog(folder, 'stdout', { maxBytes: OUTPUT_BYTES });
    if (succeeded(ending)) return { verdict: 'passed', output: stdout };
    const stderr = await readLog(folder, 'stderr', { maxBytes: OUTPUT_BYTES });
    return {
      verdict: neverStarted(ending) ? 'cannot-start' : 'failed',
      output: stdout + stderr + describeEnding(ending),
    };
  }
}

async function runInClean(step: RepositoryStep, hook: HookJob, place: CleanWorktree): Promise<HookResult> {
  const check = {
    ...plainCheck(hook.command, hook.timeout),
    sandbox: hook.sandbox,
    input: hook.input,
    uncached: true,
  };
  const [result] = await step.check(hook.name, { ...place, checks: [check] });
  if (!result) throw new Error(`The hook \`${hook.run}\` gave no verdict.`);
  const { verdict, output } = result;
  if (verdict === 'cannot-start') return { verdict, output };
  if (passed(result)) return { verdict: 'passed', output };
  return { verdict: 'failed', output: verdict === 'dirty' ? `${output}\nIt changed tracked files.` : output };
}
