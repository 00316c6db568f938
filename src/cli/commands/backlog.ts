import { existsSync } from 'node:fs';
import path from 'node:path';
import { loadChosenBacklog } from '../../backlog/choose.ts';
import { formWaves } from '../../domain/graph.ts';
import { Refusal } from '../../domain/refusal.ts';
import { oneLine } from '../../domain/text.ts';
import { peekSettings } from '../../settings/peek.ts';
import { print, printJson, tell } from '../output.ts';
import { mermaidOf } from '../views/backlog-graph.ts';
import { jsonOf, overviewOf } from '../views/backlog.ts';

interface Options {
  dir: string;
  file?: string | undefined;
  json?: boolean | undefined;
  graph?: boolean | undefined;
  format?: string | undefined;
}

/** Shows stories, order and waves. It needs no server, settings or repository, and runs no command. */
export async function backlog({ json, graph, ...choice }: Options): Promise<number> {
  if (json && graph)
    throw new Refusal({ cause: '--json and --graph exclude each other.', remedy: 'Give one.' });
  const dir = path.resolve(choice.dir);
  const root = repositoryAround(dir) ?? dir;
  const settings = await peekSettings(root);
  const loaded = await loadChosenBacklog(root, choice, settings);
  const waves = formWaves(loaded.stories, settings.waveSize);

  if (json) printJson(jsonOf(loaded, waves));
  else {
    for (const { line, message } of loaded.warnings)
      tell(`Warning: ${oneLine(`${loaded.path}:${line}: ${message}`, 500)}`);
    print(graph ? mermaidOf(loaded, waves) : overviewOf(loaded, waves));
  }
  return 0;
}

/** Without git, which need not be installed. */
function repositoryAround(folder: string): string | undefined {
  if (existsSync(path.join(folder, '.git'))) return folder;
  return folder === path.dirname(folder) ? undefined : repositoryAround(path.dirname(folder));
}
