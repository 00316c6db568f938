// A stand-in for bubblewrap, by which a test makes it fail or wait. A job starts it twice, or once if it joins a loopback.
import fs from 'node:fs';
import path from 'node:path';
import { need } from './needs.ts';

/** Each start is known by an option that the other lacks. */
const STAGES = { loopback: '--unshare-net', command: '--unshare-pid' };

export type Stage = keyof typeof STAGES;

export const FAIL = 'echo "bwrap: out of order" >&2; exit 1';

/** Writes a `bwrap` into the folder. It is the real one, but for the shell that `breakAt` has it run first. */
export function standInBwrap(folder: string) {
  const [program, fault] = [path.join(folder, 'bwrap'), path.join(folder, 'bwrap-fault')];
  const script = `#!/bin/sh\n[ ! -e '${fault}' ] || . '${fault}'\nexec '${need('bwrap')}' "$@"\n`;
  fs.writeFileSync(program, script, { mode: 0o755 });
  return {
    program,
    breakAt: (stage: Stage, shell: string) =>
      fs.writeFileSync(fault, `case " $* " in *' ${STAGES[stage]} '*) ${shell} ;; esac\n`),
    mend: () => fs.writeFileSync(fault, ''),
  };
}
