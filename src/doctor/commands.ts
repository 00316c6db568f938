import { execa } from 'execa';
import type { Settings } from '../domain/settings.ts';

/** A program that is given by its path may not exist until the set-up has run. */
const PROGRAM = /^(?:cd \S+ && )?(\w[\w.+-]*)(?:\s|$)/;

/** Only warnings, since the set-up may install what is missing. Runs none of the commands. */
export async function missingProgramWarnings({ setup, checks }: Settings): Promise<string[]> {
  const programs = new Set([...setup, ...checks].flatMap(({ run }) => PROGRAM.exec(run)?.[1] ?? []));
  const warnings: string[] = [];
  for (const program of programs) {
    // The shell also knows its own words, such as `test` and `for`.
    const { failed } = await execa('/bin/sh', ['-c', 'command -v "$0"', program], { reject: false });
    if (failed)
      warnings.push(`${program} is not on PATH. Install it, or correct the command that starts with it.`);
  }
  return warnings;
}
