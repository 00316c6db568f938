import { addStory, type NewStory } from '../../client/add.ts';
import { refreshRun } from '../../client/refresh.ts';
import { print, tell } from '../output.ts';
import { amendmentText } from '../../client/report/signal-results.ts';

type AddOptions = Omit<NewStory, 'criteria'> & { dir: string; criterion?: string[] };

export async function addCommand({ dir, title, body, criterion, after }: AddOptions): Promise<void> {
  const { id, file, result } = await addStory(dir, { title, body, criteria: criterion, after });
  print(id);
  tell(`Added to ${file}. ${amendmentText(result, 'The live run has taken it.')}`);
}

export async function refreshCommand({ dir }: { dir: string }): Promise<void> {
  const { result, warnings } = await refreshRun(dir);
  print(amendmentText(result, (result.kind === 'taken' && result.text) || 'Nothing new is taken.'));
  for (const warning of warnings) tell(`Warning: ${warning}`);
}
