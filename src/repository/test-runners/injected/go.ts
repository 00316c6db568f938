// `go test -exec` starts each package's test binary through this. The binary names the tests that pass only when
// it is verbose, so it is made verbose, and its output is turned back into what the user asked for.
import { startRecording } from './record.ts';
import { standInFor } from './test-binary.ts';

const STATUSES = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' } as const;
// Each may follow output that did not end its line.
const TURN = /^(|.*\S)=== (?:RUN|PAUSE|CONT|NAME) +([^ ]*)\n$/s;
const ENDING = /^(.*?)((?: {4})*)--- (PASS|FAIL|SKIP): ([^ ]+) \([\d.]+s\)\n$/s;
const LOG = /^ {4}\S+:\d+: /;
const MORE_LOG = /^ {8}/;

const [binary = '', ...flags] = process.argv.slice(3);
const isVerbose = flags.some((flag) => /^--?test\.v(=true|=test2json)?$/.test(flag));
const record = startRecording();
/** What each running test has logged, which a quiet run shows only under a failure. */
const logs = new Map<string, string[]>();
let current: string[] | undefined;
let isInLog = false;

void standInFor({
  argv: [
    binary,
    ...(isVerbose ? flags : ['-test.v=true', ...flags.filter((flag) => flag !== '-test.v=false')]),
  ],
  stream: 'stdout',
  filter(line) {
    const quiet = readLine(line);
    return isVerbose ? line : quiet;
  },
});

/** Gives what a quiet run would have printed. */
function readLine(line: string): string {
  const turn = line.includes('=== ') && TURN.exec(line);
  const ending = line.includes('--- ') && ENDING.exec(line);
  const [, before = '', indent = '', word = '', name = ''] = ending || [];
  const log = logs.get(name);
  isInLog = !turn && !log && (LOG.test(line) || (isInLog && MORE_LOG.test(line)));

  if (turn) {
    const [, before = '', name = ''] = turn;
    logs.set(name, (current = logs.get(name) ?? []));
    return before;
  }
  if (log) {
    logs.delete(name);
    current = undefined;
    const names = Buffer.from(name, 'latin1').toString().split('/');
    record({
      groupPath: process.cwd(),
      names,
      status: STATUSES[word as keyof typeof STATUSES],
      isolated: true,
    });
    return word === 'FAIL' ? [line, ...log].join(indent) : before;
  }
  if (!isInLog || !current) return line;
  current.push(line);
  return '';
}
