import { Refusal } from '../../domain/refusal.ts';
import type { Task } from '../../domain/rules.ts';
import { findProject } from '../../rules/project.ts';
import { refuseInsideJob } from '../inside-job.ts';
import { launch } from '../launch.ts';
import { print } from '../output.ts';
import type { AttachOptions } from '../watch/attach.ts';

export interface RunOptions extends AttachOptions {
  dir: string;
  file?: string;
  format?: string;
  story?: string[];
  wave?: string[];
  maxStories?: number;
  concurrency?: number;
  fixBaseline?: boolean;
  restart?: boolean;
  goal?: string;
  until?: string;
  metric?: string;
  minimize?: boolean;
}

export function run(options: RunOptions): Promise<number> {
  // A job may well run Tidemill on a repository of its own, but it must not end a run.
  if (options.restart) refuseInsideJob('run --restart');
  return launch({ ...options, task: taskOf(options) });
}

export async function sweep(options: AttachOptions & { dir: string }): Promise<number> {
  const { hasDeferredWork } = await import('../../records/open.ts');
  // `--json` promises a run's status. Otherwise no run is needed, and the last one stays in `status`.
  if (!options.json && !(await hasDeferredWork(await findProject(options.dir)))) {
    print('Nothing to sweep: no entry is open in the ledger.');
    return 0;
  }
  return launch({ ...options, task: { kind: 'sweep' } });
}

export function revert(
  options: AttachOptions & { dir: string; story: string; text?: string },
): Promise<number> {
  refuseInsideJob('revert');
  const { story, text, ...rest } = options;
  return launch({ ...rest, task: { kind: 'revert', story, text } });
}

function taskOf(options: RunOptions): Task {
  const {
    file,
    goal,
    until,
    metric,
    minimize,
    story = [],
    wave = [],
    maxStories,
    fixBaseline = false,
  } = options;
  const misuses = [
    !goal && until && '--until needs --goal.',
    !goal && metric && '--metric needs --goal.',
    !metric && minimize && '--minimize needs --metric.',
    goal && file && '--goal makes its own backlog, so it takes no file.',
  ].filter((cause) => typeof cause === 'string');
  if (misuses.length > 0) throw new Refusal(...misuses.map((cause) => ({ cause })));
  if (!goal) return { kind: 'backlog', selection: { stories: story, waves: wave, maxStories }, fixBaseline };
  const better = minimize ? 'lower' : 'higher';
  return { kind: 'goal', goal, until, metric: metric ? { run: metric, better } : undefined, fixBaseline };
}
