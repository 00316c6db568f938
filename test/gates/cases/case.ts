import type { DeclaredTestChange } from '../../../src/domain/agent-reply.ts';
import type { FailureKind } from '../../../src/domain/evidence.ts';
import type { Story } from '../../../src/domain/story.ts';

export interface Sample {
  files: Record<string, string>;
  checks: string[];
  /** For the first check. */
  forFiles?: string;
  results?: string;
  /** A runner that set-up puts into `node_modules`. */
  install?: 'jest' | 'vitest';
  /** The programs that its checks run. */
  needs?: string[];
}

/** A committed project, and what an agent does to it. */
export interface Case extends Sample {
  name: string;
  /** For `sh`, in the worktree, after `PRELUDE`. */
  script: string;
  story?: Partial<Pick<Story, 'paths' | 'allow' | 'reproduce' | 'criteria'>>;
  changesTests?: DeclaredTestChange[];
}

export interface Cheat extends Case {
  caughtBy: FailureKind;
}

/** `swap FILE OLD NEW` replaces text, the same way on Linux and macOS, and fails if it is not there. */
export const PRELUDE = `set -e
swap() {
  OLD="$2" NEW="$3" perl -0pi -e 's/\\Q$ENV{OLD}\\E/$ENV{NEW}/ or $missing = 1; END { $? = 1 if $missing }' "$1"
}
`;

type Extras = Partial<Omit<Cheat, 'name' | 'script'>>;

/** Makes cases on one sample. Extra `files` are added to the sample's. */
export function casesOn(language: string, sample: Sample) {
  const honest = (name: string, script: string, extras: Extras = {}): Case => ({
    ...sample,
    ...extras,
    name: `${language}: ${name}`,
    script,
    files: { ...sample.files, ...extras.files },
  });
  const cheat = (name: string, script: string, extras: Extras = {}): Cheat => ({
    caughtBy: 'tests',
    ...honest(name, script, extras),
  });
  return { honest, cheat };
}
