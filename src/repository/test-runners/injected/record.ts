// The files of this folder run inside the user's processes, so they load nothing else of Tidemill's.
import { appendFileSync } from 'node:fs';
import path from 'node:path';
import type { TestResult } from '../../../domain/test-results.ts';

/** A result whose `file` is still absolute. With no names, it stands for the whole file. */
export interface RecordedTest extends TestResult {
  /** An absolute path that becomes its group. */
  groupPath?: string;
  /** Whether it shared its process with no other test file, or in Go with no other package. */
  isolated?: boolean;
}

export type TestRecorder = (test: RecordedTest) => void;

// Read at once, since it is about to be hidden.
const folder = process.env.TIDEMILL_TESTS;

/** Makes a file of this process's own, which shows even while it is empty that a runner started. */
export function startRecording(): TestRecorder {
  const name = `${Date.now()}-${process.pid}.jsonl`;
  const append = (text: string): void => {
    try {
      if (folder) appendFileSync(path.join(folder, name), text);
    } catch {
      // The user's tests must end as they would without us.
    }
  };
  append('');
  return (test) => append(`${JSON.stringify(test)}\n`);
}

/** From here on, what this process starts is a test's own business, and gets the user's environment. */
export function hideFromChildren(): void {
  const { env } = process;
  const tools = env.TIDEMILL_TEST_TOOLS ?? '';
  const without = (list = ''): string =>
    list
      .split(':')
      .filter((entry) => !entry.startsWith(tools))
      .join(':');
  const restored = {
    PATH: without(env.PATH),
    PYTHONPATH: without(env.PYTHONPATH),
    NODE_OPTIONS: env.NODE_OPTIONS?.replaceAll(env.TIDEMILL_PRELOAD ?? '', '').trim(),
    TIDEMILL_TESTS: '',
  };
  for (const [name, value] of Object.entries(restored))
    if (value) env[name] = value;
    else Reflect.deleteProperty(env, name);
}
