const RUNS_NO_TESTS = ['bench', 'list', 'init'];

export function addVitestReporter(reporter: string): void {
  const { argv } = process;
  if (RUNS_NO_TESTS.includes(argv[2] ?? '')) return;
  argv.splice(argv.includes('--') ? argv.indexOf('--') : argv.length, 0, `--reporter=${reporter}`);
}
