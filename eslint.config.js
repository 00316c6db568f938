import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// A folder of src imports only from the layers below it. docs/contributing.md says what each holds.
const LAYERS = [
  ['cli'],
  ['workflows'],
  ['hosts'],
  ['activities'],
  ['clean', 'doctor'],
  ['shipping'],
  ['report'],
  ['runs'],
  ['records'],
  ['gates', 'rules', 'site'],
  ['settings', 'worktrees'],
  ['agents', 'git', 'services'],
  ['backlog', 'jobs'],
  ['concurrency'],
  ['home'],
  ['domain'],
];

const restrict = (folder, ...patterns) => ({
  files: [`src/${folder}/**/*.ts`],
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
});
const foldersOtherThan = (allowed) => ({
  regex: `^(\\.\\./)+(${LAYERS.flat()
    .filter((folder) => !allowed.includes(folder))
    .join('|')})/`,
  message: 'Imports point down the layers in eslint.config.js.',
});
const packagesOtherThan = (allowed) => ({
  regex: `^(?!\\.|(${allowed.join('|')})$)`,
  message: "This code runs in Temporal's workflow sandbox.",
});

const importDirection = [
  ...LAYERS.flatMap((layer, depth) =>
    layer.map((folder) => restrict(folder, foldersOtherThan([folder, ...LAYERS.slice(depth + 1).flat()]))),
  ),
  restrict('domain', foldersOtherThan(['domain']), packagesOtherThan(['zod', 'picomatch', 'parse-duration'])),
  restrict(
    'workflows',
    foldersOtherThan(['workflows', 'hosts', 'activities', 'domain']),
    {
      regex: '^(\\.\\./)+(activities|hosts)/',
      allowTypeImports: true,
      message: 'Workflows use only their types.',
    },
    packagesOtherThan(['@temporalio/workflow', '@temporalio/common']),
  ),
];

export default defineConfig(
  { ignores: ['dist', '.cache', 'test/**/fixtures'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**'], languageOptions: { globals: globals.jest } },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  importDirection,
);
