import { readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

const RUNS_NO_TESTS = ['bench', 'list', 'init'];
// The reporter leans on Vitest's insides. A version that is not known gives no results, rather than breaking.
const KNOWN_VERSION = /^[1-5]\./;

export function addVitestReporter(program: string, reporter: string): void {
  const { argv } = process;
  const manifest = readFileSync(path.join(program, '..', 'package.json'), 'utf8');
  const { version } = JSON.parse(manifest) as { version: string };
  if (RUNS_NO_TESTS.includes(argv[2] ?? '') || !KNOWN_VERSION.test(version)) return;
  // Vite serves no file from outside the project, but leaves a data URL to Node.
  const source = `export { default } from ${JSON.stringify(pathToFileURL(reporter))};`;
  const flag = `--reporter=data:text/javascript,${encodeURIComponent(source)}`;
  argv.splice(argv.includes('--') ? argv.indexOf('--') : argv.length, 0, flag);
}
