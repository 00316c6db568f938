// `cargo test` starts each test binary through this, as its runner.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { hideFromChildren, startRecording } from './record.ts';
import { standInFor } from './test-binary.ts';

const HASH = /-[0-9a-f]{16}$/;
const STATUSES = { ok: 'passed', failed: 'failed', ignored: 'skipped' } as const;
// A message of several lines may stand between the status and the name.
const ENTRY = /^(ok|failed|ignored)\b.*?(\S+)\n(?=(?:ok|failed|ignored)\b|(?!.))/gms;

const [binary = '', ...flags] = process.argv.slice(2);
if (runsLibtest()) runWithLog();
else runUntouched();

/** Not so a doctest, or a test with `harness = false`, which would refuse libtest's flags. */
function runsLibtest(): boolean {
  if (!HASH.test(binary) || flags.some((flag) => /^--(list|logfile|help)\b/.test(flag))) return false;
  return readFileSync(binary).includes('RUST_TEST_TIME_INTEGRATION');
}

function runWithLog(): void {
  const record = startRecording();
  const log = path.join(process.env.TIDEMILL_TESTS ?? '', `${process.pid}.log`);
  void standInFor({
    argv: [binary, '--logfile', log, ...flags],
    stream: 'stderr',
    filter: (line) => line.replace('warning: `--logfile` is deprecated', ''),
    onEnd() {
      const groupPath = crateRoot();
      const group = path.basename(binary).replace(HASH, '');
      for (const [, word, name = ''] of textOf(log).matchAll(ENTRY))
        record({
          group,
          groupPath,
          names: name.split('::'),
          status: STATUSES[word as keyof typeof STATUSES],
        });
      rmSync(log, { force: true });
    },
  });
}

function runUntouched(): void {
  hideFromChildren();
  // Rustdoc sets this only if there is no runner. Without it, doctests would share one process.
  if (!HASH.test(binary)) process.env.RUSTDOC_DOCTEST_BIN_PATH = binary;
  const { status, signal } = spawnSync(binary, flags, { stdio: 'inherit' });
  if (signal) process.kill(process.pid, signal);
  process.exitCode = status ?? 1;
}

/** A library and a program may share a name, but not their first source file. rustc gives it from the workspace. */
function crateRoot(): string | undefined {
  const source = /: ((?:\\ |\S)+)/.exec(textOf(`${binary}.d`))?.[1]?.replaceAll('\\ ', ' ');
  if (!source) return undefined;
  const folders = process.cwd().split('/');
  return folders
    .map((_, depth) => path.resolve('/', ...folders.slice(0, depth + 1), source))
    .find((file) => file.startsWith(`${process.cwd()}/`) && existsSync(file));
}

function textOf(file: string): string {
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}
