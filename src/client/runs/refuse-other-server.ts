// Temporal refuses a second run only on the same server. This keeps a forgotten TEMPORAL_ADDRESS from starting one elsewhere.
import { Refusal } from '../../domain/refusal.ts';
import { listStoredRuns } from '../../evidence/stored-runs.ts';
import { readJson, writeJson } from '../../system/files.ts';
import { type Project, runServerFile } from '../../system/home-layout.ts';
import type { Server } from '../../temporal/server.ts';

export function recordRunServer(project: Project, epoch: string, server: Server): Promise<void> {
  return writeJson(runServerFile(project, epoch), nameOf(server));
}

/** `epochThere` is of the run that this server has, which shows when it is the same one under another name. */
export async function refuseIfElsewhere(
  project: Project,
  server: Server | undefined,
  epochThere?: string,
): Promise<void> {
  const [last] = await listStoredRuns(project);
  if (!last || last.finalView || last.epoch === epochThere) return;
  const file = runServerFile(project, last.epoch);
  const place = await readJson<string>(file);
  if (place === undefined || place === nameOf(server)) return;
  throw new Refusal({
    cause: `The run on ${project.branch} has not ended. It is on ${place}, and this command would use ${nameOf(server)}.`,
    remedy: `Use the TEMPORAL_* settings that it was started with. If that server is gone for good, delete ${file}`,
  });
}

/** The home's own server is the same one whatever port it has today. */
function nameOf(server: Server | undefined): string {
  return server?.pid === null
    ? `${server.address} (namespace ${server.namespace})`
    : "Tidemill's own Temporal server";
}
