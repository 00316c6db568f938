// A child's workflow id, and its `owner`: the name that it has within its run.
import { safeName } from './text.ts';

export function childId(runId: string, epoch: string, owner: string): string {
  return `${runId}/${epoch.slice(-6)}/${owner}`;
}

export function ownerOf(child: string): string {
  return child.slice(child.lastIndexOf('/') + 1);
}

/** Whether it is a story, a wave or a merge. A pull request mostly waits for its forge. */
export function isLocalChild(child: string): boolean {
  return !ownerOf(child).startsWith('pull-request-');
}

/** A story, a wave or a pull request may have several workflows. Each after the first has its number added. */
export function ownerName(kind: 'story' | 'wave' | 'pull-request', name: string, starts = 1): string {
  return `${kind}-${safeName(name)}${starts > 1 ? `~${starts}` : ''}`;
}

export function firstOwnerOf(owner: string): string {
  return owner.replace(/~\d+$/, '');
}

export function isOwnerOfStory(owner: string, story: string): boolean {
  return firstOwnerOf(owner) === ownerName('story', story);
}
