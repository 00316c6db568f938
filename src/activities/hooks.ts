// A hook gets its event as JSON on stdin. It blocks by exiting non-zero, and speaks by printing a line of JSON.
import { z } from 'zod';
import type { Rejection } from '../domain/evidence.ts';
import { passed } from '../domain/evidence.ts';
import type { HookName } from '../domain/settings.ts';
import { fenced, messageOf, oneLine } from '../domain/text.ts';
import { readLog, runJob } from '../jobs/index.ts';
import { secretsIn } from '../jobs/secrets.ts';
import type { Site } from '../site/site.ts';
import { describeEnding } from '../worktrees/commands.ts';
import type { JobScope } from '../worktrees/worktree.ts';
import type { StepContext } from './step.ts';

export interface HookEvent extends Record<string, unknown> {
  event: HookName;
}

export interface HookVerdict {
  rejection?: Rejection;
  /** What they add to the agent's prompt. */
  prompt: string[];
  ask?: string;
}

/** A clean worktree of a commit, or a worktree that is in use. */
export type HookPlace = { commit: string; base: string; lane: 'story' | 'merge' } | CommandPlace;

export interface CommandPlace {
  cwd: string;
  variables: Record<string, string>;
}

interface Said {
  ok: boolean;
  output: string;
}

const OUTPUT_BYTES = 16_000;
const MOST_RESTARTS = 3;
const directiveSchema = z.object({ prompt: z.string().optional(), ask: z.string().optional() });

export async function runHooks(
  step: StepContext,
  site: Site,
  event: HookEvent,
  place: HookPlace,
): Promise<HookVerdict> {
  const input = `${JSON.stringify({ repository: site.root, branch: site.branch, ...event })}\n`;
  const verdict: HookVerdict = { prompt: [] };
  for (const [index, command] of site.settings.hooks[event.event].entries()) {
    const name = `${event.event}-${index + 1}`;
    const { ok, output } =
      'cwd' in place
        ? await runCommand(site, step.scope(name), { command, input }, place)
        : await runInCleanWorktree(step, site, name, { command, input }, place);
    if (!ok) {
      const summary = `The ${event.event} hook \`${oneLine(command, 100)}\` failed`;
      return { ...verdict, rejection: { kind: 'hook', summary, detail: `${summary}:\n\n${fenced(output)}` } };
    }
    for (const { prompt, ask } of directivesIn(output)) {
      if (prompt) verdict.prompt.push(prompt);
      verdict.ask ??= ask;
    }
  }
  return verdict;
}

/** For hooks that come after the fact, which can stop nothing. Gives a warning if one failed. */
export async function tellHooks(
  step: StepContext,
  site: Site,
  event: HookEvent,
  place: HookPlace,
): Promise<string[]> {
  try {
    const { rejection } = await runHooks(step, site, event, place);
    return rejection ? [oneLine(rejection.detail.replaceAll('```', ''), 400)] : [];
  } catch (error) {
    step.signal.throwIfAborted();
    return [`The ${event.event} hook did not run: ${oneLine(messageOf(error))}`];
  }
}

export async function runCommand(
  site: Site,
  scope: JobScope,
  { command, input }: { command: string; input: string },
  place: CommandPlace,
): Promise<Said> {
  for (let start = 1; ; start++) {
    const folder = `${scope.folder}/${start}`;
    const job = {
      folder,
      argv: ['sh', '-c', command],
      cwd: place.cwd,
      env: { ...site.environment, ...place.variables, PWD: place.cwd },
      input,
      timeoutMs: site.settings.timeouts.hook,
      logBytes: site.settings.limits.logBytes,
      secrets: secretsIn(process.env),
      mergeOutput: true,
    };
    const { ending } = await runJob(job, scope.signal);
    if (ending.kind === 'lost' && start < MOST_RESTARTS) continue;
    if (['lost', 'ended', 'unrecorded'].includes(ending.kind))
      throw new Error(`\`${command}\` gave no verdict. ${describeEnding(ending)}`);
    const output = await readLog(folder, 'stdout', { maxBytes: OUTPUT_BYTES });
    return {
      ok: ending.kind === 'exited' && ending.code === 0,
      output: ending.kind === 'timeout' ? `${output}\n(timed out)` : output,
    };
  }
}

async function runInCleanWorktree(
  step: StepContext,
  site: Site,
  name: string,
  { command, input }: { command: string; input: string },
  place: Exclude<HookPlace, CommandPlace>,
): Promise<Said> {
  const check = {
    run: command,
    input,
    uncached: true,
    timeout: site.settings.timeouts.hook,
    retries: 0,
    exclusive: false,
    artefacts: [],
  };
  const [result] = await step.check(site, name, { ...place, checks: [check] });
  const changedFiles = result?.verdict === 'dirty' ? '\n(it changed tracked files)' : '';
  return { ok: result !== undefined && passed(result), output: `${result?.output ?? ''}${changedFiles}` };
}

function directivesIn(output: string): z.infer<typeof directiveSchema>[] {
  return output.split('\n').flatMap((line) => {
    try {
      return [directiveSchema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}
