// Listens to node:test's own events in the process of each test file, so that no flag or reporter has to change.
import EventEmitter from 'node:events';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { hideFromChildren, type TestRecorder, startRecording } from './record.ts';

interface TestEvent {
  name: string;
  nesting: number;
  file?: string;
  skip?: unknown;
  todo?: unknown;
  expectFailure?: unknown;
  details?: { type?: string };
}

const IMPORT = /\b(from|import|require)[\s(]*['"]node:test['"]/;
// An empty file is no test.
const CAN_FAIL = /\b(require|import|throw|exit|exitCode|assert)\b/;

export function watchNodeTest(script: string): void {
  const isTestFile = Boolean(process.env.NODE_TEST_CONTEXT);
  const isolated = isTestFile && !sharesProcess();
  let recorder: TestRecorder | undefined;
  let isParent = false;
  let hasFailure = false;
  const begin = (): TestRecorder => {
    recorder ??= startRecording();
    hideFromChildren();
    return recorder;
  };
  if (isTestFile) begin();

  onTestsStream((stream) => {
    isParent = !isTestFile && !sharesProcess() && isCalledByRunner();
    if (isParent) return void startRecording();
    const record = begin();
    listen(stream, (test) => {
      hasFailure ||= test.status === 'failed';
      // A test that a helper declares belongs to the file that Node was given.
      record({ ...test, file: isTestFile ? script : (test.file ?? script), isolated });
    });
  });

  process.on('exit', () => {
    if (isParent || (!recorder && (script.includes('/node_modules/') || !usesNodeTest(script)))) return;
    const record = begin();
    const hasFailed = Number(process.exitCode ?? 0) !== 0;
    if (hasFailed ? !hasFailure : !usesNodeTest(script) && CAN_FAIL.test(sourceOf(script)))
      record({ file: script, names: [], status: hasFailed ? 'failed' : 'passed', isolated });
  });
}

function listen(stream: EventEmitter, record: TestRecorder): void {
  const open: Pick<TestEvent, 'name'>[] = [];
  const ended = (status: 'passed' | 'failed') => (event: TestEvent) => {
    // With no process for each file, Node reports an empty file as a test.
    const isFile = sharesProcess() && event.file?.endsWith(`/${event.name}`);
    if (isFile || event.details?.type === 'suite') return;
    const names = [...open.slice(0, event.nesting), event].map(({ name }) => name);
    const isSkipped = [event.skip, event.todo, event.expectFailure].some((mark) => mark || mark === '');
    const file = event.file?.startsWith('file:') ? fileURLToPath(event.file) : event.file;
    record({ file, names, status: isSkipped ? 'skipped' : status });
  };
  stream.on('test:start', (event: TestEvent) => (open[event.nesting] = event));
  stream.on('test:pass', ended('passed')).on('test:fail', ended('failed'));
}

/** node:test gives its stream only to reporters, but every emitter passes through `init`. */
function onTestsStream(found: (stream: EventEmitter) => void): void {
  // With one process for all files, the stream is made before this is loaded.
  const [owner, method] = sharesProcess() ? [EventEmitter.prototype, 'emit'] : [EventEmitter, 'init'];
  const original = Reflect.get(owner, method) as (...values: unknown[]) => unknown;
  let isFound = false;
  Reflect.set(owner, method, function (this: EventEmitter, ...values: unknown[]) {
    const result = original.apply(this, values);
    if (!isFound && (this as { constructor?: { name: string } }).constructor?.name === 'TestsStream') {
      isFound = true;
      if (method === 'emit') Reflect.set(owner, method, original);
      found(this);
    }
    return result;
  });
}

function sharesProcess(): boolean {
  const flags = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  return process.execArgv.includes('--test') && /test-isolation[= ]none/.test(flags);
}

/** `node --test` and `run()` only repeat what the files' own processes report. */
function isCalledByRunner(): boolean {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 30;
  const { stack = '' } = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return stack.includes('node:internal/test_runner/runner');
}

/** The source counts too, since a file may exit before it gets as far as loading node:test. */
function usesNodeTest(script: string): boolean {
  if ((process as unknown as { moduleLoadList: string[] }).moduleLoadList.includes('NativeModule test'))
    return true;
  return IMPORT.test(sourceOf(script));
}

function sourceOf(script: string): string {
  try {
    return readFileSync(script, 'utf8');
  } catch {
    return '';
  }
}
