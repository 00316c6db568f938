// How long the short commands take, against Node's own start.
import { execFileSync } from 'node:child_process';
import { packageFile } from '../../src/system/package-files.ts';
import { stories } from '../../test/support/project.ts';
import { type Figure, inMilliseconds, median } from './figure.ts';
import { inProject } from './measure.ts';

const TARGETS = { status: 8, backlog: 5, '--help': 3 };
const ROUNDS = 21;

/** During a live run of 24 stories, whose agents wait. */
export function commands(): Promise<Figure[]> {
  return inProject({ backlog: stories(24), moves: { '*': 'raise waiting; sleep 600' } }, async (project) => {
    await project.detach();
    await project.flag('waiting');
    const time = (...args: string[]) => {
      const began = performance.now();
      execFileSync(process.execPath, args, { cwd: project.root, env: project.env, stdio: 'ignore' });
      return performance.now() - began;
    };
    return Object.entries(TARGETS).map(([command, target]) => {
      const pairs = Array.from({ length: ROUNDS }, () => [
        time(packageFile('dist', 'tidemill.js'), command),
        time('-e', '0'),
      ]);
      const [ours, bare] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
      return {
        work: `\`tidemill ${command}\` against \`node -e 0\``,
        measured: inMilliseconds(ours),
        reference: inMilliseconds(bare),
        ratio: ours / bare,
        target,
      };
    });
  });
}
