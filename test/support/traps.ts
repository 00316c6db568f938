// Traps stop a run just before or just after an effect, from outside the product: in git, a check or the agent.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { packageFile } from '../../src/system/package-files.ts';
import { markProcesses } from './processes.ts';
import type { Options, Project } from './project.ts';

const TRAPS = packageFile('test', 'support', 'traps.sh');

export const GIT_EFFECTS = ['open', 'checkout', 'snapshot', 'send', 'save', 'stack', 'move', 'tidy'];

export const around = (effects: string[]) =>
  effects.flatMap((effect) => [`before-${effect}`, `after-${effect}`]);

/** Gives each role and the check a trap before it and one after it. */
export const TRAPPED: Options = {
  moves: { '*': `. '${TRAPS}'; spring before-$role; as_usual; spring after-$role; true` },
  settings: {
    attempts: 1,
    checks: [`NOTES='$NOTES'; . '${TRAPS}'; [ ! -d src ] || spring during-check; true`],
  },
};

/** Arms these traps. Each springs once: it raises the flag of its name, and waits for `NAME.over`. */
export function arm(project: Project, traps: string[]) {
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const wrapper = `#!/bin/sh\nNOTES='${project.notes}' GIT='${git}'\n. '${TRAPS}'\ntrapped_git "$@"\n`;
  fs.writeFileSync(path.join(markProcesses(project).bin, 'git'), wrapper, { mode: 0o755 });
  for (const trap of traps) project.raise(`${trap}.armed`);
}
