// What the person has ticked, written or chosen. It outlasts a reload, and goes with the browser's tab.
import { useSyncExternalStore } from 'react';
import type { DiffComment } from '../../client/review/comments.ts';
import type { ListedStory } from '../../client/review/types.ts';
import { parseJson } from '../../domain/text.ts';

export interface DraftComment extends DiffComment {
  story: string;
  /** The name of the work whose diff it is on. */
  work: string;
}

interface KeptState {
  /** By story: how many revisions it had when it was ticked. */
  ticked: Record<string, number>;
  comments: DraftComment[];
  layout: 'unified' | 'split';
  lines: 'changed' | 'all';
  theme: 'system' | 'light' | 'dark';
}

const STORAGE_KEY = `tidemill ${location.pathname}`;
const listeners = new Set<() => void>();
const stored = parseJson(withStorage((storage) => storage.getItem(STORAGE_KEY)) ?? '');
let state: KeptState = {
  ticked: {},
  comments: [],
  layout: 'unified',
  lines: 'changed',
  theme: 'system',
  ...(stored as object),
};

export function useKept<Key extends keyof KeptState>(key: Key): KeptState[Key] {
  return useSyncExternalStore(subscribe, () => state[key]);
}

export function changeKept<Key extends keyof KeptState>(
  key: Key,
  change: (value: KeptState[Key]) => KeptState[Key],
): void {
  state = { ...state, [key]: change(state[key]) };
  withStorage((storage) => storage.setItem(STORAGE_KEY, JSON.stringify(state)));
  for (const listener of listeners) listener();
}

/** A tick does not hold for a revision that has landed since. */
export function useTicks(): (story: ListedStory) => boolean {
  const ticked = useKept('ticked');
  return ({ id, revisions }) => ticked[id] === revisions;
}

export function setTicked(stories: ListedStory[], isTicked: boolean): void {
  if (!isTicked) return untick(stories.map(({ id }) => id));
  const added = Object.fromEntries(stories.map(({ id, revisions }) => [id, revisions]));
  changeKept('ticked', (ticked) => ({ ...ticked, ...added }));
}

export function untick(ids: string[]): void {
  changeKept('ticked', (ticked) =>
    Object.fromEntries(Object.entries(ticked).filter(([id]) => !ids.includes(id))),
  );
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** A browser may refuse storage, and the page works without it. */
function withStorage<Value>(use: (storage: Storage) => Value): Value | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
