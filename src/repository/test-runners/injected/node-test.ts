// Listens to node:test's own events in the process of each test file, so that no flag or reporter has to change.
import EventEmitter from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { hideFromChildren, type Recorder, startRecording } from './record.ts';

interface TestEvent {
  name: string;
  nesting: number;
  file?: string;
  skip?: unknown;
  todo?: unknown;
  expectFailure?: unknown;
  details?: { type?: string };
}

export function watchNodeTest(script: string): void {
  if (process.env.NODE_TEST_CONTEXT) {
    const record = recordFile(script, () => !usesNodeTest(script));
    return onTestsStream((stream) => listen(stream, record, () => script));
  }
  onTestsStream((stream) => {
    if (!process.env.TIDEMILL_TESTS) return;
    if (startsProcesses()) return void startRecording();
    const record = recordFile(script, () => false);
    listen(stream, record, ({ file = script }) => (file.startsWith('file:') ? fileURLToPath(file) : file));
  });
}

/** Adds one result for the whole file if it fails outside any test, or if it is a plain script. */
function recordFile(file: string, isPlainScript: () => boolean): Recorder {
  const record = startRecording();
  hideFromChildren();
  let hasFailure = false;
  process.on('exit', () => {
    if (Number(process.exitCode ?? 0) !== 0) {
      if (!hasFailure) record({ file, names: [], status: 'failed' });
    } else if (isPlainScript()) record({ file, names: [], status: 'passed' });
  });
  return (test) => {
    hasFailure ||= test.status === 'failed';
    record(test);
  };
}

function listen(stream: EventEmitter, record: Recorder, fileOf: (event: TestEvent) => string): void {
  const open: Pick<TestEvent, 'name'>[] = [];
  const ended = (status: 'passed' | 'failed') => (event: TestEvent) => {
    // With no process for each file, Node reports an empty file as a test.
    if (event.details?.type === 'suite' || (event.name && event.file?.endsWith(`/${event.name}`))) return;
    const names = [...open.slice(0, event.nesting), event].map(({ name }) => name);
    const isSkipped = [event.skip, event.todo, event.expectFailure].some((mark) => mark || mark === '');
    record({ file: fileOf(event), names, status: isSkipped ? 'skipped' : status });
  };
  stream.on('test:start', (event: TestEvent) => (open[event.nesting] = event));
  stream.on('test:pass', ended('passed')).on('test:fail', ended('failed'));
}

/** node:test gives its stream only to reporters, but every emitter passes through `init`. */
function onTestsStream(found: (stream: EventEmitter) => void): void {
  const emitters = EventEmitter as unknown as { init: (this: EventEmitter, options: unknown) => void };
  const { init } = emitters;
  let isFound = false;
  emitters.init = function (options) {
    init.call(this, options);
    if (isFound || (this as { constructor?: { name: string } }).constructor?.name !== 'TestsStream') return;
    isFound = true;
    found(this);
  };
}

/** `node --test` and `run()` only repeat what the files' own processes report. */
function startsProcesses(): boolean {
  const flags = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  return isCalledByRunner() && !/test-isolation[= ]none/.test(flags);
}

function isCalledByRunner(): boolean {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 30;
  const { stack = '' } = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return stack.includes('node:internal/test_runner/runner');
}

/** The source counts too, since a file may exit before it gets as far as loading node:test. */
function usesNodeTest(script: string): boolean {
  return hasLoaded('test') || (existsSync(script) && /['"]node:test['"]/.test(readFileSync(script, 'utf8')));
}

function hasLoaded(builtin: string): boolean {
  return (process as unknown as { moduleLoadList: string[] }).moduleLoadList.includes(
    `NativeModule ${builtin}`,
  );
}
