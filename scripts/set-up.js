// Installs and builds whatever is missing or stale, so that a fresh clone needs no other command.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
// Progress goes to stderr, since stdout belongs to the command that follows.
const run = (program, ...args) => execFileSync(program, args, { stdio: ['ignore', 2, 2] });

// The CLI says the same, but on Windows the steps below would fail before it could.
if (process.platform === 'win32') {
  console.error('Tidemill does not run on native Windows. Use it inside WSL: `wsl --install` sets that up.');
  process.exit(2);
}

// An installed package has no sources, and is built already.
if (existsSync('src')) {
  // `npm install -g git+URL` runs this without the dev dependencies, and with npm in global mode.
  if (!existsSync('node_modules/esbuild')) {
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
    run(process.execPath, 'scripts/build.js');
  }
}
