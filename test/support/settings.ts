import { Refusal } from '../../src/domain/refusal.ts';
import { readSettings } from '../../src/settings/index.ts';

export async function loadSettings(root: string) {
  const { settings, faults } = await readSettings(root);
  if (!settings || faults.length > 0) throw new Refusal(...faults);
  return settings;
}
