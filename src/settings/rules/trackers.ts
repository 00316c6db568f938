import path from 'node:path';
import type { TrackedBacklog } from '../../backlog/tracker/load-issues.ts';
import type { Rules } from '../../domain/rules.ts';
import type { ForgeLocation, TrackerSettings } from '../../domain/settings.ts';
import { HOME_REPOSITORY, isTracked } from '../../domain/story.ts';
import { openCommandTracker } from '../../forges/command-tracker.ts';
import { openLinear } from '../../forges/linear/tracker.ts';
import { openForgeTracker } from '../../forges/open-forge.ts';
import type { Tracker } from '../../forges/types.ts';
import { INTERPRETER } from '../../jobs/sandbox/toolchains.ts';
import { openHome } from '../../system/home.ts';
import type { SettingsReading } from '../index.ts';
import { forgeOfCheckout } from './forge-location.ts';

interface TrackerPlace {
  root: string;
  home: string;
  forge: ForgeLocation | undefined;
}

/** Undefined if the run's backlog is a file, or its task makes its own. */
export function trackerOf(rules: Rules, home: string): Tracker | undefined {
  return trackedBacklogOf(rules, home)?.tracker;
}

export function trackedBacklogOf(
  { backlog, settings, repositories }: Rules,
  home: string,
): TrackedBacklog | undefined {
  const repository = repositories[HOME_REPOSITORY];
  if (!isTracked(backlog) || !settings.tracker || !repository) return undefined;
  const place = { root: repository.root, home, forge: repository.forge };
  return { ...openTracker(settings.tracker, place), home, order: backlog.order };
}

/** The tracker that today's settings name, if any. */
export async function configuredTracker(
  root: string,
  settings: SettingsReading['basics'],
): Promise<TrackedBacklog | undefined> {
  const { tracker, order } = settings;
  if (!tracker) return undefined;
  const forge = await forgeOfCheckout(root, { ...settings, pullRequests: undefined });
  const home = await openHome();
  return { ...openTracker(tracker, { root, home, forge }), home, order };
}

/** The path goes into commits' trailers, so it says nothing of this machine, nor of the label. */
function openTracker(
  settings: TrackerSettings,
  { root, home, forge }: TrackerPlace,
): Pick<TrackedBacklog, 'path' | 'tracker'> {
  switch (settings.use) {
    case 'linear':
      return { path: `linear:${settings.team.toUpperCase()}`, tracker: openLinear(settings, home) };
    case 'command':
      return {
        path: `command:${programName(settings.command)}`,
        tracker: openCommandTracker(settings, root),
      };
    case 'forge':
      if (!forge) throw new Error('The forge of this tracker was not located');
      return {
        path: `forge:${forge.repository.toLowerCase()}`,
        tracker: openForgeTracker(forge, settings.label, home),
      };
  }
}

function programName([program = '', ...args]: string[]): string {
  const script = INTERPRETER.test(path.basename(program))
    ? args.find((arg) => !arg.startsWith('-'))
    : undefined;
  return path.parse(script ?? program).name;
}
