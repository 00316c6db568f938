import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import type { JobAccess } from '../../jobs/sandbox/types.ts';
import { listFolder } from '../../system/files.ts';
import { packageFile } from '../../system/package-files.ts';

/** What a job needs so that the test runners that it starts record their results. */
export interface TestRecording extends Pick<JobAccess, 'read' | 'write'> {
  env: Record<string, string>;
}

export function recordsFolder(job: string): string {
  return path.join(job, 'test-records');
}

export async function prepareRecording(job: string, env: Record<string, string>): Promise<TestRecording> {
  const tools = packageFile('dist', 'test-runners');
  const folder = recordsFolder(job);
  await mkdir(folder, { recursive: true });
  const preload = `--require ${JSON.stringify(path.join(tools, 'preload.cjs'))}`;
  // A shim for a program that is missing would mislead `command -v`.
  const shims = (await listFolder(path.join(tools, 'shims')))
    .filter((program) => env.PATH?.split(':').some((entry) => existsSync(path.join(entry, program))))
    .map((program) => path.join(tools, 'shims', program));
  return {
    env: {
      TIDEMILL_TESTS: folder,
      TIDEMILL_TEST_TOOLS: tools,
      TIDEMILL_NODE: process.execPath,
      TIDEMILL_PRELOAD: preload,
      NODE_OPTIONS: [preload, env.NODE_OPTIONS].filter(Boolean).join(' '),
      PYTHONPATH: [path.join(tools, 'python'), env.PYTHONPATH].filter(Boolean).join(':'),
      ...(env.PATH && { PATH: [...shims, env.PATH].join(':') }),
    },
    read: [tools, process.execPath],
    write: [folder],
  };
}
