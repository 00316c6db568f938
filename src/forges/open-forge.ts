import type { ForgeLocation } from '../domain/settings.ts';
import { giteaApi } from './gitea/api.ts';
import { giteaForge } from './gitea/forge.ts';
import { giteaTracker } from './gitea/tracker.ts';
import { githubApi } from './github/api.ts';
import { githubForge } from './github/forge.ts';
import { githubTracker } from './github/tracker.ts';
import type { Forge, Tracker } from './types.ts';

// Each is kept for the life of the process, since it holds the caches.
const forges = new Map<string, Forge>();
const trackers = new Map<string, Tracker>();

/** Makes no request, and looks for no token yet. */
export function openForge(location: ForgeLocation, home: string): Forge {
  return kept(forges, [location, home], () =>
    location.use === 'github' ? githubForge(githubApi(location, home)) : giteaForge(giteaApi(location, home)),
  );
}

export function openForgeTracker(location: ForgeLocation, label: string, home: string): Tracker {
  return kept(trackers, [location, label, home], () =>
    location.use === 'github'
      ? githubTracker(githubApi(location, home), label)
      : giteaTracker(giteaApi(location, home), label),
  );
}

function kept<T>(clients: Map<string, T>, identity: unknown[], open: () => T): T {
  const key = JSON.stringify(identity);
  const client = clients.get(key) ?? open();
  clients.set(key, client);
  return client;
}
