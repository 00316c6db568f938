// Takes each file's results as jest adds them up. A flag would replace the user's reporters or output file.
import Module from 'node:module';
import { hideFromChildren, type Recorder, startRecording } from './record.ts';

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
  let record: Recorder | undefined;
  loader._load = function (name, ...rest) {
    const loaded = load.call(this, name, ...rest);
    // Jest loads this as a run begins, and not for `--version` or `--showConfig`.
    if (name === 'jest-watcher' && process.env.TIDEMILL_TESTS) {
      record = startRecording();
      hideFromChildren();
    }
    if (name !== '@jest/test-result') return loaded;
    const helpers = loaded as ResultHelpers;
    const addResult: ResultHelpers['addResult'] = (total, file) => {
      if (record) recordJestFile(file, record);
      helpers.addResult(total, file);
    };
    return Object.create(helpers, { addResult: { value: addResult } }) as unknown;
  };
}

function recordJestFile(
  { testFilePath: file, testExecError, testResults }: JestFile,
  record: Recorder,
): void {
  if (testExecError) record({ file, names: [], status: 'failed' });
  for (const { ancestorTitles, title, status, failing } of testResults) {
    const counts = status === 'failed' || (status === 'passed' && !failing);
    record({ file, names: [...ancestorTitles, title], status: counts ? status : 'skipped' });
  }
}
