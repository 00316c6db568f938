import { formatTime } from '../../report/format.ts';
import { storyBlocks } from '../../report/story.ts';
import { findProject } from '../../rules/project.ts';
import { findStory } from '../../runs/history.ts';
import { storyIn } from '../../runs/stories.ts';
import { print, tell } from '../output.ts';
import { presentAsk } from '../views/asks.ts';
import { renderText } from '../views/blocks.ts';
import { paragraphs } from '../views/columns.ts';

export async function show({ dir, story: id }: { dir: string; story: string }): Promise<number> {
  const { run, latest, status, steps } = await findStory(await findProject(dir), id);
  const { view } = status;
  if (run !== latest)
    tell(`This is from the run of ${formatTime(view.startedAt)}, the last that worked on ${id}.`);
  const blocks = await storyBlocks(status, storyIn(view, id), steps, Date.now());
  const asks = view.asks.filter(({ story }) => story === id).map((ask) => presentAsk(status, ask));
  print(paragraphs([renderText(blocks)], ...(await Promise.all(asks))));
  return 0;
}
