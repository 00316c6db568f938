// Installs and builds whatever is missing or stale, so that a fresh clone needs no other command.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(program, ...args) {
  // Progress goes to stderr, since stdout belongs to the command that follows.
  const { status, error } = spawnSync(program, args, { stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  console.error(error?.message ?? `${program} failed. Put that right and try again.`);
  process.exit(1);
}

// The CLI says the same, but on Windows the steps below would fail before it could.
if (process.platform === 'win32') {
  console.error('Tidemill does not run on native Windows. Use it inside WSL: `wsl --install` sets that up.');
  process.exit(2);
}

// An installed package has no sources, and is built already.
if (existsSync('src')) {
  // `npm install -g git+URL` runs this without the dev dependencies, and with npm in global mode.
  // An install that fails leaves folders behind, but npm writes its hidden lockfile last.
  if (!existsSync('node_modules/esbuild') || !existsSync('node_modules/.package-lock.json')) {
    console.error('Installing what Tidemill needs. This happens once.');
    const quietly = ['--no-audit', '--no-fund', '--loglevel=error'];
    run('npm', 'ci', '--global=false', '--ignore-scripts', '--include=dev', ...quietly);
  }
  const sources = readdirSync('src', { recursive: true }).map((name) => `src/${name}`);
  const built = modified('dist/workflows.cjs');
  if (
    [...sources, 'package-lock.json', 'scripts/build.js', 'scripts/licences.js'].some(
      (file) => modified(file) > built,
    )
  ) {
    // Temporal's bundler uses something that Node 24 deprecates.
    run(process.execPath, '--no-deprecation', 'scripts/build.js');
  }
}
