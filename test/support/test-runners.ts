// The real test runners, for sample projects that must run them with no network.
import { homedir } from 'node:os';
import path from 'node:path';
import { packageFile } from '../../src/system/package-files.ts';
import { installPackages } from './npm-packages.ts';
import { need } from './needs.ts';

const VITEST = '3.2.4';

export type RunnerName = 'jest' | 'vitest' | 'pytest' | 'go' | 'cargo';

/** The runner's program. Vitest is installed into the cache folder on first use. */
async function runnerPath(name: RunnerName): Promise<string> {
  if (name === 'jest') return packageFile('node_modules', '.bin', 'jest');
  if (name !== 'vitest') return need(name);
  return path.join(
    await installPackages(`test-runners/vitest-${VITEST}`, [`vitest@${VITEST}`, 'vite@6']),
    'vitest',
  );
}

/**
 * A command for `setup` that gives a worktree a `node_modules` with the runner, as `npm ci` would. Then `npm test`,
 * `npx` and `import 'vitest'` work. The project has to ignore `node_modules`.
 */
export async function linkNodeModules(name: 'jest' | 'vitest'): Promise<string> {
  const program = await runnerPath(name);
  const folder = path.join(program, '..', '..', name);
  return `mkdir -p node_modules/.bin && ln -sfn '${folder}' node_modules/ && ln -sf '${program}' node_modules/.bin/`;
}

/** What Go and cargo need if a test gives its checks no HOME, or another one. */
export const RUNNER_ENVIRONMENT = {
  GOCACHE: process.env.GOCACHE ?? path.join(homedir(), '.cache', 'go-build'),
  GOPATH: process.env.GOPATH ?? path.join(homedir(), 'go'),
  GOTOOLCHAIN: 'local',
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(homedir(), '.rustup'),
};
