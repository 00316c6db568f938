// What the person has ticked, written or chosen. It outlasts a reload, and goes with the browser's tab.
import { useSyncExternalStore } from 'react';
import type { DiffComment } from '../../client/review/comments.ts';
import { parseJson } from '../../domain/text.ts';

export interface DraftComment extends DiffComment {
  story: string;
  /** The name of the work whose diff it is on. */
  work: string;
}

interface KeptState {
  ticked: string[];
  comments: DraftComment[];
  layout: 'unified' | 'split';
  lines: 'changed' | 'all';
  theme: 'system' | 'light' | 'dark';
}

const STORAGE_KEY = `tidemill ${location.pathname}`;
const listeners = new Set<() => void>();
const stored = parseJson(withStorage((storage) => storage.getItem(STORAGE_KEY)) ?? '');
let state: KeptState = {
  ticked: [],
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

export function setTicked(ids: string[], isTicked: boolean): void {
  const named = new Set(ids);
  changeKept('ticked', (ticked) => [...ticked.filter((id) => !named.has(id)), ...(isTicked ? ids : [])]);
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
