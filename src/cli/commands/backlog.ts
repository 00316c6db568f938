import { listBacklog } from '../../client/backlog.ts';
import { backlogJson } from '../../client/report/backlog-json.ts';
import { Refusal } from '../../domain/refusal.ts';
import { placedWarnings } from '../../domain/story.ts';
import { oneLine } from '../../domain/text.ts';
import { print, printJson, tell } from '../output.ts';
import { mermaidOf } from '../views/backlog-graph.ts';
import { overviewOf } from '../views/backlog.ts';

type Options = Parameters<typeof listBacklog>[0] & { json?: boolean; graph?: boolean };

export async function backlogCommand({ json, graph, ...choice }: Options): Promise<void> {
  if (json && graph)
    throw new Refusal({ cause: '--json and --graph exclude each other.', remedy: 'Give one.' });
  const { backlog, waves } = await listBacklog(choice);
  if (json) printJson(backlogJson(backlog, waves));
  else {
    for (const warning of placedWarnings(backlog)) tell(`Warning: ${oneLine(warning, 500)}`);
    print(graph ? mermaidOf(backlog, waves) : overviewOf(backlog, waves));
  }
}
