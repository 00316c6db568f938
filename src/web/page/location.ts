// The screen is named after the `#`, which works in a file too.
import { useSyncExternalStore } from 'react';

export function hrefTo(...parts: string[]): string {
  return `#/${parts.map(encodeURIComponent).join('/')}`;
}

export function useLocationParts(): string[] {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  try {
    return hash.split('/').slice(1).map(decodeURIComponent);
  } catch {
    return [];
  }
}

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}
