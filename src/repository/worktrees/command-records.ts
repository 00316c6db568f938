import path from 'node:path';
import { COMMAND_RECORD, type CommandRecord } from '../../domain/evidence.ts';
import { readJson, writeJson } from '../../system/files.ts';

type EndRecord = (result: string) => Promise<void>;

/** Notes in a step's folder that a command runs, for `status` and `logs`. Gives the function that notes its end. */
export async function recordCommand(
  folder: string,
  name: string,
  command: Omit<CommandRecord, 'startedAt'>,
): Promise<EndRecord> {
  const file = path.join(folder, name + COMMAND_RECORD);
  // After a crash the same job is found again, and its times stand.
  const record = (await readJson<CommandRecord>(file)) ?? { ...command, startedAt: Date.now() };
  await writeJson(file, record);
  return (result) => writeJson(file, { endedAt: Date.now(), ...record, result });
}
