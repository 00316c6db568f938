import { detect } from '../../src/settings/detect/index.ts';
import { starterSettings } from '../../src/settings/starter-files.ts';
import { loadSettings } from '../support/settings.ts';
import { repositoryWith, write } from './test-checkout.ts';

const manifest = (scripts: object, ...tools: string[]) => ({
  'package.json': JSON.stringify({
    scripts,
    devDependencies: Object.fromEntries(tools.map((tool) => [tool, '1'])),
  }),
});
const PRETTIER = 'npx --no-install prettier --write --ignore-unknown {files}';

test.each([
  ['Prettier', { ...manifest({}, 'prettier'), '.prettierrc': '' }, [PRETTIER]],
  ['Prettier that it does not use', manifest({}, 'prettier'), []],
  ['Prettier that it does not install', { ...manifest({}), '.prettierrc': '' }, []],
  ['a format script that only checks', manifest({ format: 'prettier --check .' }, 'prettier'), [PRETTIER]],
  ['a formatter of its own', manifest({ format: 'node format.js' }), ['npm run format']],
  ['a format check of its own', manifest({ format: 'node format.js --check' }), []],
  ['a format script that commits', manifest({ format: 'dprint fmt && git commit -a' }), []],
  [
    'a script for both',
    {
      ...manifest({ 'lint:fix': 'eslint --fix . && prettier -w src' }, 'prettier', 'eslint'),
      '.prettierrc': '',
    },
    ['npm run lint:fix'],
  ],
  [
    'ESLint and a format script',
    { ...manifest({ format: 'prettier --write .' }, 'eslint'), 'eslint.config.js': '', 'pnpm-lock.yaml': '' },
    ['pnpm exec eslint --fix {files} || test $? = 1', 'pnpm run format'],
  ],
  [
    'Biome',
    { ...manifest({}, '@biomejs/biome'), 'biome.json': '' },
    [expect.stringContaining('biome check --write')],
  ],
  [
    'Black',
    { 'requirements.txt': 'black\n', 'pyproject.toml': '[tool.black]' },
    ['.venv/bin/black --quiet {files}'],
  ],
  [
    'Ruff',
    { 'uv.lock': '', 'pyproject.toml': '[dependency-groups]\ndev = ["ruff"]\n[tool.ruff.format]' },
    [expect.stringContaining('ruff check --fix'), expect.stringContaining('ruff format')],
  ],
  ['rustfmt', { 'Cargo.toml': '', 'rustfmt.toml': '' }, ['cargo fmt --all']],
  ['Rust that is not held to rustfmt', { 'Cargo.toml': '' }, []],
  ['a Makefile', { Makefile: 'format:\n\tclang-format -i *.c\n' }, ['make format']],
])('the formatter of a repository with %s', async (_, files, commands) => {
  const root = repositoryWith(files);
  write(root, { 'tidemill.yaml': starterSettings(await detect(root)) });
  expect((await loadSettings(root)).hooks['after-agent'].map(({ run }) => run)).toEqual(commands);
});

test("a part's formatter gets that part's files", async () => {
  expect((await detect(repositoryWith({ 'api/go.mod': '' }))).formatters).toEqual([
    { run: 'cd api && gofmt -w {files}', files: 'api/**/*.go' },
  ]);
});
