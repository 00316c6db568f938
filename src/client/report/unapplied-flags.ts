import path from 'node:path';
import type { RunRequest } from '../run.ts';
import type { Rules, Task } from '../../domain/rules.ts';

/** What the command line asks for that the live run's rules do not have. */
export function unappliedFlags(options: RunRequest, rules: Rules, root: string): string[] {
  const { dir, file, format, concurrency, task } = options;
  const asked: Record<string, unknown> = {
    FILE: file && path.resolve(dir, file),
    '--format': format,
    '--concurrency': concurrency,
    ...flagsOf(task),
  };
  const pinned: Record<string, unknown> = {
    FILE: path.resolve(root, rules.backlog.path),
    '--format': rules.backlog.format,
    '--concurrency': rules.settings.concurrency,
    ...flagsOf(rules.task),
  };
  const unapplied = Object.keys(asked).filter((flag) => asked[flag] && asked[flag] !== pinned[flag]);
  return unapplied.map((flag) => (flag === 'FILE' ? (file ?? flag) : flag));
}

function flagsOf(task: Task): Record<string, unknown> {
  if (task.kind === 'goal') {
    const { goal, until, metric, fixBaseline } = task;
    const measure = { '--metric': metric?.run, '--minimize': metric?.better === 'lower' };
    return { '--goal': goal, '--until': until, ...measure, '--fix-baseline': fixBaseline };
  }
  if (task.kind !== 'backlog') return {};
  const { stories, waves, maxStories } = task.selection;
  const names = { '--story': stories.join(), '--wave': waves.join() };
  return { ...names, '--max-stories': maxStories, '--fix-baseline': task.fixBaseline };
}
