import { mkdtemp, writeFile } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import path from 'node:path';
import { packageVersion } from '../version.ts';
import { type Diagnosis, severityOf } from './diagnosis.ts';

/** Writes a diagnosis for a bug report, and gives its path. Messages are left out whole: any may quote the user. */
export async function writeBundle(diagnoses: Diagnosis[]): Promise<string> {
  const bundle = {
    version: 1,
    tidemill: packageVersion(),
    machine: { platform: process.platform, architecture: process.arch, cores: availableParallelism() },
    checks: diagnoses.map((diagnosis) => ({
      topic: diagnosis.topic,
      status: severityOf(diagnosis),
      ...diagnosis.facts,
      warnings: diagnosis.warnings.length,
      faults: diagnosis.faults.map(({ line }) => ({ line })),
    })),
  };
  // Not in the checkout, which is the user's, nor in the home, which may be what is broken.
  const file = path.join(await mkdtemp(path.join(tmpdir(), 'tidemill-')), 'diagnosis.json');
  await writeFile(file, `${JSON.stringify(bundle, null, 2)}\n`);
  return file;
}
