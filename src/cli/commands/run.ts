import { withOutstanding } from '../../client/status.ts';
import { hasDeferredWork } from '../../client/records.ts';
import { statusJson } from '../../client/report/status-json.ts';
import { reviseStory } from '../../client/revise.ts';
import { type RunRequest, type StartListener, startRun } from '../../client/run.ts';
import { retryStory } from '../../client/steer.ts';
import { Refusal } from '../../domain/refusal.ts';
import type { Task } from '../../domain/rules.ts';
import { print, printJson, tell } from '../output.ts';
import { isInteractive, prompt } from '../prompt.ts';
import { amendmentText, retryText } from '../../client/report/signal-results.ts';
import { attach, type AttachOptions } from '../watch/attach.ts';
import { initCommand } from './init.ts';
import type { SteerOptions } from './steer.ts';

export interface RunOptions extends AttachOptions, Omit<RunRequest, 'task'> {
  story?: string[];
  wave?: string[];
  maxStories?: number;
  fixBaseline?: boolean;
  watch?: boolean;
  goal?: string;
  until?: string;
  metric?: string;
  minimize?: boolean;
}

export function runCommand(options: RunOptions): Promise<number> {
  return startAndAttach({ ...options, task: taskOf(options) });
}

export async function sweepCommand(options: AttachOptions & { dir: string }): Promise<number> {
  // `--json` promises a run's status. Otherwise no run is needed, and the last one stays in `status`.
  if (!options.json && !(await hasDeferredWork(options.dir))) {
    print('Nothing to sweep: no entry is open in the ledger.');
    return 0;
  }
  return startAndAttach({ ...options, task: { kind: 'sweep' } });
}

export function revertCommand(options: AttachOptions & SteerOptions): Promise<number> {
  const { story, text, ...rest } = options;
  return startAndAttach({ ...rest, task: { kind: 'revert', story, text } });
}

export async function reviseCommand({
  dir,
  story,
  text,
  ...options
}: AttachOptions & SteerOptions): Promise<number> {
  const start = await reviseStory(dir, { story, text }, listenerFor(dir));
  if (start.kind === 'started' || !start.amended) return attach(start, options);
  (options.json ? tell : print)(
    amendmentText(start.amended, `The live run revises ${story}. \`tidemill status\` shows how it goes.`),
  );
  if (options.json && start.status) printJson(statusJson(await withOutstanding(start.status)));
  return 0;
}

export async function retryCommand({ dir, story, text }: SteerOptions): Promise<number> {
  const result = await retryStory(dir, { story, text }, listenerFor(dir));
  if (result.kind === 'started' || result.kind === 'joined') return attach(result, {});
  print(retryText(story, result));
  return 0;
}

async function startAndAttach(request: RunRequest & AttachOptions): Promise<number> {
  return attach(await startRun(request, listenerFor(request.dir)), request, request);
}

export function listenerFor(dir: string): StartListener {
  return { say: tell, onMissingSettings: isInteractive() ? () => offerInit(dir) : undefined };
}

async function offerInit(dir: string): Promise<void> {
  const reply = await prompt('There is no tidemill.yaml. Write one from what the repository shows? [Y/n] ');
  if (reply === undefined || !/^(y|yes|)$/i.test(reply)) return;
  await initCommand({ dir });
  const confirmed = await prompt('Start the run with these settings? [y/N] ');
  if (/^y(es)?$/i.test(confirmed ?? '')) return;
  throw new Refusal({
    cause: 'No run was started.',
    remedy: 'Look over tidemill.yaml and the backlog, then `tidemill run`.',
  });
}

function taskOf(options: RunOptions): Task {
  const { file, goal, until, metric, minimize, fixBaseline = false } = options;
  const selection = {
    stories: options.story ?? [],
    waves: options.wave ?? [],
    maxStories: options.maxStories,
  };
  const misuses = [
    !goal && until && '--until needs --goal.',
    !goal && metric && '--metric needs --goal.',
    !metric && minimize && '--minimize needs --metric.',
    goal && file && '--goal makes its own backlog, so it takes no file.',
  ].filter((cause) => typeof cause === 'string');
  if (misuses.length > 0) throw new Refusal(...misuses.map((cause) => ({ cause })));
  if (!goal) return { kind: 'backlog', selection, fixBaseline, watch: options.watch };
  const better = minimize ? 'lower' : 'higher';
  return { kind: 'goal', goal, until, metric: metric ? { run: metric, better } : undefined, fixBaseline };
}
