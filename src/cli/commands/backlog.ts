import path from 'node:path';
import { findBacklog } from '../../backlog/find.ts';
import { loadBacklog } from '../../backlog/load.ts';
import { preferencesAt } from '../../backlog/preferences.ts';
import { jsonOf, mermaidOf, overviewOf } from '../../backlog/views.ts';
import { formWaves } from '../../domain/graph.ts';
import { Refusal } from '../../domain/refusal.ts';
import { oneLine } from '../../domain/text.ts';

interface Options {
  dir: string;
  file?: string | undefined;
  json?: boolean | undefined;
  graph?: boolean | undefined;
  format?: string | undefined;
}

/** Shows stories, order and waves. It needs no server, settings or repository, and runs no command. */
export async function backlog({ dir, file, json, graph, format }: Options): Promise<number> {
  if (json && graph)
    throw new Refusal({ cause: '--json and --graph exclude each other.', remedy: 'Give one.' });
  const { root, waveSize, order, ...configured } = await preferencesAt(dir);
  const usual = configured.backlog && path.resolve(root, configured.backlog);
  const chosen = file ? path.resolve(dir, file) : (usual ?? (await findBacklog(root)));
  const loaded = await loadBacklog({
    root,
    file: chosen,
    // The configured format describes the configured file, not another one.
    format: format ?? (!usual || usual === chosen ? configured.format : undefined),
    order,
  });
  const waves = formWaves(loaded.stories, waveSize);

  const warnings = json
    ? []
    : loaded.warnings.map(({ line, message }) => `${loaded.path}:${line}: ${message}`);
  process.stderr.write(warnings.map((warning) => `warning: ${oneLine(warning, 500)}\n`).join(''));
  const view = json ? jsonOf : graph ? mermaidOf : overviewOf;
  await new Promise((resolve) => process.stdout.write(`${view(loaded, waves)}\n`, resolve));
  return 0;
}
