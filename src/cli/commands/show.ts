import { showStory } from '../../client/report.ts';
import { paragraphs } from '../../domain/text.ts';
import { print, tell } from '../output.ts';
import { presentAsk } from '../views/asks.ts';
import { earlierRunText } from '../../client/report/log-lines.ts';
import { renderText } from '../views/report-text.ts';

export async function showCommand({ dir, story }: { dir: string; story: string }): Promise<void> {
  const { status, isLatestRun, blocks, asks } = await showStory(dir, story);
  if (!isLatestRun) tell(earlierRunText(status.view.startedAt, story));
  const presented = await Promise.all(asks.map((ask) => presentAsk(status, ask)));
  print(paragraphs([renderText(blocks)], ...presented));
}
