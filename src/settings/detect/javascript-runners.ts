// What it takes to run only some files with each JavaScript test runner.

export interface JavascriptRunner {
  /** Options that take the next word. */
  valued: RegExp;
  /** Options that take none. After an option that is neither, a word could be its value or a file. */
  switches: RegExp;
  /** Options that watch, choose files or measure coverage. */
  dropped: RegExp;
  /** Its arguments, given the options that are kept. */
  args: (options: string[]) => string[];
}

const node: JavascriptRunner = {
  valued:
    /^(-r|-C|--(require|import|(experimental-)?loader|conditions|env-file|tsconfig|test-(reporter.*|concurrency|timeout|.*-pattern|coverage-.*|shard)))$/,
  switches:
    /^--(test|test-only|test-force-exit|watch|no-.*|trace-(warnings|deprecation)|expose-gc|enable-source-maps|experimental-(test-coverage|test-module-mocks|vm-modules|(strip|transform)-types))$/,
  dropped: /^--(watch|experimental-test-coverage|test-coverage-|test-shard)/,
  args: (options) => [...options, '{files}'],
};

export const JAVASCRIPT_RUNNERS: Partial<Record<string, JavascriptRunner>> = {
  node,
  tsx: node,
  jest: {
    valued: /^(-c|-w|--(config|env|rootDir|maxWorkers|testTimeout|coverage(Threshold|Directory|Provider)))$/,
    switches:
      /^(-i|--(runInBand|ci|verbose|silent|coverage|forceExit|detectOpenHandles|passWithNoTests|no-.*|watch(All)?))$/,
    dropped:
      /^(-o$|--(watch(All)?$|(no-)?coverage|collect-?[cC]overage|onlyChanged|changedSince|shard|passWithNoTests))/,
    // Its settings may switch coverage on, with a floor that a few files cannot reach.
    args: (options) => [...options, '--coverage=false', '--runTestsByPath', '{files}'],
  },
  vitest: {
    valued: /^(-c|--(config|environment|mode|pool|project|reporter|testTimeout))$/,
    switches: /^--(run|watch|coverage|globals|typecheck|passWithNoTests|no-.*)$/,
    dropped: /^(-w$|--(run$|watch|ui$|(no-)?coverage|changed|shard|passWithNoTests))/,
    args: (options) => ['run', '{files}', ...options, '--coverage.enabled=false'],
  },
  mocha: {
    valued: /^(-[rRtus]|--(require|import|loader|reporter|timeout|ui|slow|file|extension|spec))$/,
    switches: /^(-[bw]|--(recursive|exit|bail|check-leaks|parallel|forbid-only|colors?|watch|no-.*))$/,
    dropped: /^(-w$|--(watch|spec$))/,
    args: (options) => ['{files}', ...options],
  },
  tape: {
    valued: /^(-r|--require)$/,
    switches: /^--strict$/,
    dropped: /^--ignore/,
    args: (options) => ['{files}', ...options],
  },
};
