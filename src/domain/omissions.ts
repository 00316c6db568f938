// What an agent left in its worktree that is not part of the story's change.
import { oneLine, paragraphs } from './text.ts';

export interface Omission {
  kind: keyof typeof KINDS;
  /** Paths, or for `branch` the names of refs. */
  names: string[];
}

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

/** Whether a ref can hold it all the same. */
export function isKept({ kind }: Omission): boolean {
  return kind !== 'unstorable' && kind !== 'dependencies';
}

/** For the agent. */
export function adviceOn(omissions: Omission[]): string {
  return paragraphs(
    ['These are left out of your change, so neither the checks nor the commit will have them:'],
    omissions.map((omission) => `- ${describeOmission(omission)}. ${KINDS[omission.kind].remedy}`),
  );
}
