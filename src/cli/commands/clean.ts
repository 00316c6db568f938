import { leftoverLogs, leftoverWorktrees } from '../../clean/folders.ts';
import type { Leftover } from '../../clean/leftover.ts';
import { leftoverRefs } from '../../clean/refs.ts';
import { findProject } from '../../rules/project.ts';
import { openPinned } from '../../shipping/pinned.ts';
import { refuseInsideJob } from '../inside-job.ts';
import { print } from '../output.ts';
import { columns } from '../views/columns.ts';

export interface CleanOptions {
  dir: string;
  yes?: boolean;
  unlanded?: boolean;
}

const UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

export async function clean({ dir, yes = false, unlanded = false }: CleanOptions): Promise<number> {
  refuseInsideJob('clean');
  const project = await findProject(dir);
  const leftovers = await leftoverLogs(project);
  for (const site of (await openPinned(project)).sites)
    leftovers.push(...(await leftoverWorktrees(site)), ...(await leftoverRefs(site, { unlanded })));
  const going = leftovers.filter(({ remove }) => remove);

  if (yes) for (const { remove } of going) await remove?.();
  printList(yes ? 'Removed' : 'Would remove', going);
  printList(
    'Keeping',
    leftovers.filter(({ remove }) => !remove),
  );
  if (going.length === 0) print('Nothing to remove.');
  else if (!yes) print(`To remove them: tidemill clean --yes${unlanded ? ' --unlanded' : ''}`);
  return 0;
}

function printList(heading: string, leftovers: Leftover[]): void {
  if (leftovers.length === 0) return;
  const total = leftovers.reduce((sum, { bytes }) => sum + bytes, 0);
  const rows = columns(leftovers.map(({ what, bytes, reason }) => [formatBytes(bytes), what, reason]));
  print([`${heading} ${formatBytes(total)}:`, ...rows.map((row) => `  ${row}`)].join('\n'));
}

function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), UNITS.length - 1);
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${UNITS[power] ?? ''}`;
}
