// What an agent left in its worktree that is not part of the story's change.
import { oneLine, paragraphs } from './text.ts';

export interface Omission {
  kind: keyof typeof KINDS;
  /** Paths, or for `branch` the names of refs. */
  names: string[];
}

/** How much of what is left out goes under a ref in the user's repository. */
export const KEPT_FILES = { most: 2000, megabytesEach: 5 };
const MOST_NAMES = 10;

const KINDS = {
  unstorable: {
    what: 'what git cannot store',
    remedy: 'Make each an ordinary, readable file with a name that git allows, or delete it.',
  },
  ignored: {
    what: 'new files that an ignore rule matches',
    remedy: 'If the story needs one, correct the rule or run `git add -f` on it. Otherwise delete it.',
  },
  dependencies: {
    what: 'dependency folders that no ignore rule matches',
    remedy: 'Add them to .gitignore. They do not belong in a commit.',
  },
  submodule: {
    what: 'edits inside a submodule',
    remedy: 'A submodule is another repository. Do without these edits, or ask a person.',
  },
  'new-submodule': {
    what: 'new submodules',
    remedy: 'A story cannot add one. Take it out of .gitmodules and do without it, or ask a person.',
  },
  'set-up': {
    what: 'edits to files that set-up made or copied',
    remedy: 'If the story needs such an edit, change what the file is made from.',
  },
  worktree: {
    what: 'work in another worktree or clone of this repository',
    remedy: 'Only the current folder counts. Bring over what the story needs, and remove the other.',
  },
  branch: {
    what: 'work that is only on a branch or in the stash',
    remedy: "Only the current folder's files count. Bring what the story needs into them.",
  },
};

export function omissionIfAny(kind: Omission['kind'], names: string[]): Omission[] {
  return names.length > 0 ? [{ kind, names }] : [];
}

export function describeOmission({ kind, names }: Omission): string {
  const shown = names.slice(0, MOST_NAMES).map((name) => oneLine(Buffer.from(name).toString(), 120));
  const more = names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : '';
  return `${KINDS[kind].what} (${shown.join(', ')}${more})`;
}

/** For the report. Nothing, if no ref holds it. */
export function whereKept({ kind }: Omission, refs: string): string {
  if (kind === 'worktree' || kind === 'branch') return ` It is kept under ${refs}`;
  const areFiles = kind === 'ignored' || kind === 'submodule';
  return areFiles ? ` Files of up to ${KEPT_FILES.megabytesEach} MB are kept under ${refs}` : '';
}

/** For the agent. */
export function adviceOn(omissions: Omission[]): string {
  return paragraphs(
    ['These are left out of your change, so neither the checks nor the commit will have them:'],
    omissions.map((omission) => `- ${describeOmission(omission)}. ${KINDS[omission.kind].remedy}`),
  );
}
