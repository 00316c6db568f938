import { type CleanItem, cleanProject } from '../../client/clean.ts';
import { print } from '../output.ts';
import { columns } from '../views/columns.ts';

export interface CleanOptions {
  dir: string;
  yes?: boolean;
  unlanded?: boolean;
}

const UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

export async function cleanCommand({ dir, yes = false, unlanded = false }: CleanOptions): Promise<void> {
  const { going, staying } = await cleanProject(dir, { remove: yes, unlanded });
  printList(yes ? 'Removed' : 'Would remove', going);
  printList('Keeping', staying);
  if (going.length === 0) print('Nothing to remove.');
  else if (!yes) print(`To remove them: tidemill clean --yes${unlanded ? ' --unlanded' : ''}`);
}

function printList(heading: string, leftovers: CleanItem[]): void {
  if (leftovers.length === 0) return;
  const total = leftovers.reduce((sum, { bytes }) => sum + bytes, 0);
  const rows = columns(leftovers.map(({ what, bytes, reason }) => [formatBytes(bytes), what, reason]));
  print([`${heading} ${formatBytes(total)}:`, ...rows.map((row) => `  ${row}`)].join('\n'));
}

function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), UNITS.length - 1);
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${UNITS[power] ?? ''}`;
}
