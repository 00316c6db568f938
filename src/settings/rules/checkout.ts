import type { Fault } from '../../domain/refusal.ts';
import type { PinnedRepository } from '../../domain/rules.ts';
import type { Settings } from '../../domain/settings.ts';
import { gitVersion, OLDEST_GIT } from '../../repository/git/user-checkout.ts';
import { type Overrides, readSettings, type SettingsReading } from '../index.ts';
import { missingAgents, withAbsoluteAgents } from './agents.ts';
import { pinBase } from './base.ts';
import { collecting, NO_GIT } from './collect-faults.ts';

export interface CheckoutReading extends SettingsReading {
  /** Missing when a fault leaves part of it unknown. */
  repository?: PinnedRepository;
  warnings: string[];
}

/** One repository's settings, agents and branches, with every fault among them. */
export async function readCheckout(
  root: string,
  overrides?: Overrides,
  isHome = true,
): Promise<CheckoutReading> {
  const reading = await readRunnableSettings(root, overrides);
  const { settings, faults, placeOf } = reading;
  if (settings) faults.push(...missingAgents(settings, placeOf));
  const pinned = await collecting(faults, () => pinBase(root, reading, isHome));
  if (!pinned || !settings) return { ...reading, warnings: [] };

  const { lockedFilters, warnings, ...base } = pinned;
  // What a story wrote there would be committed unencrypted.
  const protect = [...settings.protect, ...lockedFilters.flatMap(({ globs }) => globs)];
  const repository = { root, ...base, settings: { ...settings, protect } };
  return { ...reading, repository, warnings };
}

export async function readRunnableSettings(root: string, overrides?: Overrides): Promise<SettingsReading> {
  const reading = await readSettings(root, overrides);
  return { ...reading, settings: reading.settings && withAbsoluteAgents(reading.settings, root) };
}

export async function gitFaults(): Promise<Fault[]> {
  const version = await gitVersion();
  if (!version) return [NO_GIT];
  if (!isOlder(version, OLDEST_GIT)) return [];
  return [{ cause: `git ${version} is too old.`, remedy: `Install git ${OLDEST_GIT} or later.` }];
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}

export function uncheckedWarnings({ checks }: Settings): string[] {
  if (checks.length > 0) return [];
  return ["No checks are set, so only an agent's QA judges the stories. Add checks to tidemill.yaml."];
}
