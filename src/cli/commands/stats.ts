import { statsBlocks } from '../../client/report/stats.ts';
import { readStats } from '../../client/stats.ts';
import { print, printJson } from '../output.ts';
import { renderText } from '../views/report-text.ts';

export async function statsCommand({ dir, json }: { dir: string; json?: boolean }): Promise<void> {
  const stats = await readStats(dir);
  if (json) printJson(stats);
  else if (stats.runs === 0) print('No run yet in this repository. `tidemill run` starts one.');
  else print(renderText(statsBlocks(stats)));
}
