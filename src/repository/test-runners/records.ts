import path from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../domain/text.ts';
import { listFolder } from '../../system/files.ts';
import { recordsFolder } from './environment.ts';
import type { RecordedTest } from './injected/record.ts';
import { readResultFile } from './result-file.ts';

const recordedTest = z.object({
  file: z.string().optional(),
  group: z.string().optional(),
  groupPath: z.string().optional(),
  isolated: z.boolean().optional(),
  names: z.array(z.string()),
  status: z.enum(['passed', 'failed', 'skipped']),
});

/** What the job's runners recorded, or nothing if none started. A damaged line costs only its own test. */
export async function readRecords(job: string): Promise<RecordedTest[] | undefined> {
  const folder = recordsFolder(job);
  const files = (await listFolder(folder).catch(() => [])).filter((name) => name.endsWith('.jsonl')).sort();
  if (files.length === 0) return undefined;
  const tests: RecordedTest[][] = [];
  for (const file of files) {
    const lines = (await readResultFile(path.join(folder, file))).toString().split('\n');
    tests.push(lines.flatMap((line) => recordedTest.safeParse(parseJson(line)).data ?? []));
  }
  return tests.flat();
}
