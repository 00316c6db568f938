import { serveProject } from '../../client/worker.ts';
import { tell } from '../output.ts';

export async function workerCommand({ dir }: { dir: string }): Promise<void> {
  await serveProject(dir, tell);
}
