import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// A folder of src imports only from the layers below it. docs/contributing.md says what each holds.
const LAYERS = [
  ['cli'],
  ['mcp', 'web'],
  ['client'],
  ['workflows'],
  ['activities'],
  ['delivery'],
  ['evidence'],
  ['gates', 'settings'],
  ['agents', 'backlog', 'repository', 'temporal'],
  ['forges'],
  ['jobs'],
  ['scheduler', 'system'],
  ['domain'],
];

/** Holds a folder to imports from itself and the allowed folders, and to any further patterns. */
function allow(folder, allowed, ...patterns) {
  const others = LAYERS.flat().filter((other) => other !== folder && !allowed.includes(other));
  const regex = String.raw`^(\.\.\x2f)+(${others.join('|')})\x2f`;
  const message = `${folder} may import only from: ${allowed.join(', ')}.`;
  return {
    files: [`src/${folder}/**/*.{ts,tsx}`],
    rules: {
      '@typescript-eslint/no-restricted-imports': ['error', { patterns: [{ regex, message }, ...patterns] }],
      // The rule above does not see `import()`. A selector cannot hold a slash, hence \x2f.
      'no-restricted-syntax': ['error', { selector: `ImportExpression[source.value=/${regex}/]`, message }],
    },
  };
}

const packagesOtherThan = (allowed) => ({
  regex: `^(?!\\.|(${allowed.join('|')})$)`,
  message: "This code runs in Temporal's workflow sandbox.",
});

const onlyClientApi = {
  regex: '/client/(?!report/)[^/]+/',
  allowTypeImports: true,
  message: 'Call the client API, which is the files directly in src/client, and render with client/report.',
};

const importDirection = [
  ...LAYERS.flatMap((layer, depth) => layer.map((folder) => allow(folder, LAYERS.slice(depth + 1).flat()))),
  allow('cli', ['mcp', 'web', 'client', 'domain'], onlyClientApi),
  allow('mcp', ['client', 'domain'], onlyClientApi),
  // The page also runs the pure parts of client/review in the browser.
  allow('web', ['client', 'domain'], { ...onlyClientApi, regex: '/client/(?!report/|review/)[^/]+/' }),
  allow('domain', [], packagesOtherThan(['zod', 'picomatch'])),
  allow('scheduler', ['domain'], packagesOtherThan(['parse-duration'])),
  allow(
    'workflows',
    ['activities', 'scheduler', 'domain'],
    { regex: '^(\\.\\./)+activities/', allowTypeImports: true, message: 'Workflows use only their types.' },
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
    files: ['src/**/*.{ts,tsx}'],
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
