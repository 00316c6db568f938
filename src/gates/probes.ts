import { passed, type ProbeResult } from '../domain/evidence.ts';
import type { Settings } from '../domain/settings.ts';
import { checkChange } from './blame.ts';
import { type CheckRunner, runOnCommit } from './check-runner.ts';
import { storyCommand } from './select-checks.ts';

interface ProbeRequest {
  /** For each criterion, its probe or nothing. */
  probes: (string | undefined)[];
  commit: string;
  settings: Settings;
  runner: CheckRunner;
}

/** Runs each probe in a clean worktree of the change. One that passes is run on the base too, where it should not. */
export async function runProbes({ probes, commit, settings, runner }: ProbeRequest): Promise<ProbeResult[]> {
  const results: ProbeResult[] = [];
  for (const [criterion, run] of probes.entries()) {
    if (!run) continue;
    const name = `probe-${criterion + 1}`;
    const command = { ...storyCommand(settings, run, `probe of criterion ${criterion + 1}`), retries: 0 };
    const {
      results: [withChange],
      failure,
    } = await checkChange(runner, name, commit, [command]);
    // The same commit has been set up for its checks.
    if (!withChange)
      throw new Error(`\`${failure?.command ?? ''}\` (set-up) failed.\n${failure?.output ?? ''}`);
    const onBase = passed(withChange)
      ? await runOnCommit(runner, `${name}-on-base`, runner.base, [command])
      : undefined;
    results.push({ criterion, withChange, onBase: onBase?.results[0] });
  }
  return results;
}
