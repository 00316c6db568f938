// Runs the `after-agent` hooks that have `files`, which are formatters.
import { lstat, readFile } from 'node:fs/promises';
import path from 'node:path';
import { pathMatcher } from '../../domain/path-patterns.ts';
import { shellQuoted } from '../../domain/text.ts';
import type { Worktree } from '../../repository/worktrees/types.ts';
import { resolveLinks } from '../../system/files.ts';
import { type HookEvent, runAfterHooks } from '../hooks.ts';
import type { RepositoryStep } from '../step.ts';
import { placeIn } from './prepare-call.ts';

interface Unformatted {
  base: string;
  /** The work, as the agent left it. */
  tree: string;
  event: HookEvent;
  /** Stores the worktree's files as they are now. */
  snapshot: () => Promise<string>;
}

/** A formatter would turn these into Markdown's quotations, and the gate would no longer find them. */
const CONFLICT_MARKER = /^(<{7}|>{7}) \S/m;

export function hasFormatters({ repo }: RepositoryStep): boolean {
  return repo.settings.hooks['after-agent'].some(({ files }) => files);
}

/** Of what a formatter does, the work takes only the changes to the story's own files, and only if it succeeds. */
export async function formatWork(
  step: RepositoryStep,
  worktree: Worktree,
  { base, tree, event, snapshot }: Unformatted,
): Promise<{ tree: string; warnings: string[] }> {
  const { commits } = step.repo.git;
  const root = resolveLinks(worktree.path);
  const changed = await step.oncePerTry('to-format', async () =>
    formattable(root, await commits.changedPaths(base, tree), step.repo.settings.limits.fileBytes),
  );
  let formatted = tree;
  for (const [index, hook] of step.repo.settings.hooks['after-agent'].entries()) {
    const own = changed.filter(pathMatcher(hook.files ?? []));
    if (own.length === 0) continue;
    // Whole paths are right in any folder that the command changes to.
    const files = own.map((file) => shellQuoted(path.join(root, file))).join(' ');
    const only = { index, command: hook.run.replaceAll('{files}', () => files) };
    const warnings = await runAfterHooks(step, event, placeIn(worktree, base), only);
    // It may have left files half written, which the next formatter would pass on.
    if (warnings.length > 0) return { tree: formatted, warnings };
    const before = formatted;
    formatted = await step.oncePerTry(`formatted-${index + 1}`, async () =>
      commits.restore(before, await snapshot(), own),
    );
  }
  return { tree: formatted, warnings: [] };
}

async function formattable(root: string, paths: string[], mostBytes: number): Promise<string[]> {
  const files: string[] = [];
  for (const file of paths) {
    const whole = path.join(root, file);
    const status = await lstat(whole).catch(() => undefined);
    if (!status?.isFile() || status.size > mostBytes) continue;
    if (!CONFLICT_MARKER.test(await readFile(whole, 'latin1'))) files.push(file);
  }
  return files;
}
