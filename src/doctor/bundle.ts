import { mkdtemp, writeFile } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import path from 'node:path';
import { readJson } from '../home/files.ts';
import { packageFile } from '../home/package.ts';
import { type Examination, statusOf } from './examination.ts';

/** Writes a diagnosis for a bug report, and gives its path. Messages are left out whole: any may quote the user. */
export async function writeBundle(examinations: Examination[]): Promise<string> {
  const diagnosis = {
    version: 1,
    tidemill: (await readJson<{ version: string }>(packageFile('package.json')))?.version,
    machine: { platform: process.platform, architecture: process.arch, cores: availableParallelism() },
    checks: examinations.map((examination) => ({
      topic: examination.topic,
      status: statusOf(examination),
      ...examination.facts,
      warnings: examination.warnings.length,
      faults: examination.faults.map(({ line }) => ({ line })),
    })),
  };
  // Not in the checkout, which is the user's, nor in the home, which may be what is broken.
  const file = path.join(await mkdtemp(path.join(tmpdir(), 'tidemill-')), 'diagnosis.json');
  await writeFile(file, `${JSON.stringify(diagnosis, null, 2)}\n`);
  return file;
}
