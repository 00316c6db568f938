// Takes each file's results as jest adds them up. A flag would replace the user's reporters or output file.
import Module from 'node:module';
import { hideFromChildren, type TestRecorder, startRecording } from './record.ts';

interface JestFile {
  testFilePath: string;
  testExecError?: unknown;
  testResults: { ancestorTitles: string[]; title: string; status: string; failing?: boolean }[];
}

interface ResultHelpers {
  addResult(total: unknown, file: JestFile): void;
}

export function watchJest(): void {
  const loader = Module as unknown as { _load: (name: string, ...rest: unknown[]) => unknown };
  const load = loader._load;
  let record: TestRecorder | undefined;
  const begin = (): void => {
    if (!process.env.TIDEMILL_TESTS) return;
    record = startRecording();
    hideFromChildren();
  };
  const addResult = (helpers: ResultHelpers, total: unknown, file: JestFile): void => {
    begin();
    if (record) recordJestFile(file, record);
    helpers.addResult(total, file);
  };
  loader._load = function (name, ...rest) {
    const loaded = load.call(this, name, ...rest) as ResultHelpers & { TestWatcher: unknown };
    if (name === '@jest/test-result')
      return Object.create(loaded, { addResult: { value: addResult.bind(undefined, loaded) } }) as unknown;
    if (name !== 'jest-watcher') return loaded;
    // Jest asks for this class as a run begins, and not for `--version` or `--showConfig`.
    const get = (): unknown => {
      begin();
      return loaded.TestWatcher;
    };
    return Object.create(loaded, { TestWatcher: { get } }) as unknown;
  };
}

function recordJestFile(
  { testFilePath: file, testExecError, testResults }: JestFile,
  record: TestRecorder,
): void {
  if (testExecError) record({ file, names: [], status: 'failed' });
  for (const { ancestorTitles, title, status, failing } of testResults) {
    const counts = status === 'failed' || (status === 'passed' && !failing);
    record({ file, names: [...ancestorTitles, title], status: counts ? status : 'skipped' });
  }
}
