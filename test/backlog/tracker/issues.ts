import { loadIssues } from '../../../src/backlog/tracker/load-issues.ts';
import type { Issue, Tracker } from '../../../src/forges/types.ts';
import { folderWith } from '../../settings/test-checkout.ts';

export const PATH = 'forge:acme/shop';
export const LABELLED_AT = 1_000_000;

export const issue = (id: number, fields: Partial<Issue> = {}): Issue => ({
  id: String(id),
  title: `Issue ${id}`,
  body: '',
  author: 'writer',
  labelled: { by: 'writer', at: LABELLED_AT },
  changedAt: LABELLED_AT,
  version: '1',
  blockers: [],
  children: [],
  ...fields,
});

/** A home of its own, and a way to read issues into it again and again. */
export function trackedHome(states: Record<string, 'open' | 'closed'> = {}) {
  const home = folderWith();
  const read = (...issues: Issue[]) => {
    const tracker = {
      issues: async () => issues,
      canWrite: async (login) => login === 'writer',
      stateOf: async (id) => states[id],
      reference: (id) => (id.includes('#') ? id : `#${id}`),
    } as Tracker;
    return loadIssues({ tracker, path: PATH, home });
  };
  return { home, read, one: async (only: Issue) => (await read(only)).stories[0] };
}
