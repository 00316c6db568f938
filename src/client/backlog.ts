import { existsSync } from 'node:fs';
import path from 'node:path';
import { type Choice, loadChosenBacklog } from '../backlog/choose.ts';
import { Refusal } from '../domain/refusal.ts';
import { WHOLE_BACKLOG } from '../domain/rules.ts';
import { DEFAULT_WAVE_SIZE } from '../domain/settings.ts';
import { formWaves, type Wave } from '../domain/story-graph.ts';
import type { Backlog } from '../domain/story.ts';
import { parseSettingsDocument } from '../settings/document.ts';
import { readSettingsText } from '../settings/file.ts';
import type { SettingsReading } from '../settings/index.ts';
import { collecting } from '../settings/rules/collect-faults.ts';

const BACKLOG_KEYS = ['backlog', 'format', 'order', 'waveSize', 'tracker'];

/** Stories, order and waves. For a file it needs no server, settings or repository, and runs no command. */
export async function listBacklog(choice: Choice): Promise<{ backlog: Backlog; waves: Wave[] }> {
  const dir = path.resolve(choice.dir);
  const root = repositoryAround(dir) ?? dir;
  const settings = await settingsFor(root, choice);
  const backlog =
    settings.tracker && !choice.file
      ? await readIssues(root, settings)
      : await loadChosenBacklog(root, choice, settings);
  return { backlog, waves: formWaves(backlog.stories, settings.waveSize) };
}

/** The trackers' clients are loaded only if one is needed. */
async function readIssues(root: string, settings: SettingsReading['basics']): Promise<Backlog> {
  const { readBacklog } = await import('../settings/rules/backlog.ts');
  return readBacklog(root, { dir: root, task: WHOLE_BACKLOG }, settings);
}

async function settingsFor(root: string, { file, format }: Choice): Promise<SettingsReading['basics']> {
  // The schema would add a third to this command's time, and most files set none of these keys.
  const keys = (await collecting([], () => keysInSettings(root))) ?? [];
  if (!keys.some((key) => BACKLOG_KEYS.includes(key))) return { waveSize: DEFAULT_WAVE_SIZE };
  const { basics, faults } = await (await import('../settings/index.ts')).readSettings(root);
  // With one of these left out, it would show another backlog than the one that was meant.
  const misleading = faults.filter(
    ({ key }) =>
      !file &&
      (key === 'backlog' ||
        key === 'tracker' ||
        (key === 'forge' && basics.tracker) ||
        (key === 'format' && !format)),
  );
  if (misleading.length > 0) throw new Refusal(...misleading);
  return basics;
}

async function keysInSettings(root: string): Promise<string[]> {
  const text = await readSettingsText(root);
  return text === undefined ? [] : Object.keys(parseSettingsDocument(text).data ?? {});
}

/** Without git, which need not be installed. */
function repositoryAround(folder: string): string | undefined {
  if (existsSync(path.join(folder, '.git'))) return folder;
  return folder === path.dirname(folder) ? undefined : repositoryAround(path.dirname(folder));
}
