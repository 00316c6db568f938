// Builds the programs in dist/, and the workflow bundle, which is too slow to make at every start.
import { chmodSync, cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';
import { licenceNotices } from './licences.js';

// Libraries are bundled in, since finding and reading their files is most of a short command's time.
// That is why most are dev dependencies. secretlint and the MCP SDK stay out: they hold other packages
// without their licences.
const common = {
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: ['@secretlint/*', '@modelcontextprotocol/*'],
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  // The maps name files and lines, which is what a stack trace needs. With the sources they would be far larger.
  sourcemap: 'linked',
  sourcesContent: false,
  legalComments: 'eof',
  metafile: true,
  logLevel: 'warning',
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
};

// These run inside the user's own test processes.
const injected = 'src/repository/test-runners/injected';
const standalone = { ...common, outdir: 'dist/test-runners', splitting: false, sourcemap: false, banner: {} };

rmSync('dist', { recursive: true, force: true });
const [{ code }, ...programs] = await Promise.all([
  bundleWorkflowCode({
    workflowsPath: `${process.cwd()}/src/workflows/index.ts`,
    payloadConverterPath: `${process.cwd()}/src/workflows/payload-converter.ts`,
    logger: new DefaultLogger('ERROR'),
    // Each worker parses the map as it starts, and needs no sources in it.
    webpackConfigHook: (config) => ({ ...config, devtool: 'inline-nosources-source-map' }),
  }),
  build({ ...common, entryPoints: { tidemill: 'src/cli/main.ts' }, chunkNames: 'cli/[name]-[hash]' }),
  // The worker's SDK has native code and threads, and must share its classes with the client.
  build({
    ...common,
    entryPoints: { worker: 'src/worker.ts' },
    chunkNames: 'worker/[name]-[hash]',
    external: [...common.external, '@temporalio/*'],
  }),
  // A running worker of an earlier release names this file.
  build({
    ...common,
    entryPoints: { 'agent-attendant': 'src/agents/conversation.ts' },
    chunkNames: 'conversation/[name]-[hash]',
  }),
  // These start for every job, and Node starts a CommonJS program sooner.
  build({
    ...common,
    entryPoints: {
      'job-runner': 'src/jobs/runner-process.ts',
      'sandbox-listener': 'src/jobs/sandbox/listener-process.ts',
    },
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    splitting: false,
    banner: {},
  }),
  build({
    ...standalone,
    entryPoints: ['preload', 'go', 'cargo'].map((name) => `${injected}/${name}.ts`),
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    // A project may use an older Node than Tidemill does.
    target: 'node16',
    // With no file's name, the preload stays out of the project's coverage reports.
    footer: { js: '//# sourceURL=tidemill' },
  }),
  // The review page is put into one document, with its fonts.
  build({
    ...common,
    entryPoints: { page: 'src/web/page/main.tsx' },
    platform: 'browser',
    target: 'es2023',
    format: 'iife',
    splitting: false,
    mainFields: ['browser', 'module', 'main'],
    minify: true,
    sourcemap: 'external',
    loader: { '.woff2': 'dataurl' },
    banner: {},
  }),
  build({ ...standalone, entryPoints: [`${injected}/vitest-reporter.ts`], outExtension: { '.js': '.mjs' } }),
]);
chmodSync('dist/tidemill.js', 0o755);
cpSync(`${injected}/sitecustomize.py`, 'dist/test-runners/python/sitecustomize.py');
// A file of this name keeps Python from writing its cache into the package.
writeFileSync('dist/test-runners/python/__pycache__', '');
for (const program of ['node', 'python', 'python3', 'pytest', 'uv', 'poetry', 'go', 'cargo']) {
  const shim = `dist/test-runners/shims/${program}/${program}`;
  cpSync(`${injected}/shim.sh`, shim);
  chmodSync(shim, 0o755);
}
const bundled = [
  ...programs.flatMap(({ metafile }) => Object.keys(metafile.inputs)),
  // The diff viewer comes with these built in.
  ...Object.keys(JSON.parse(readFileSync('node_modules/react-diff-view/package.json')).dependencies).map(
    (name) => `node_modules/${name}`,
  ),
  // The workflow bundle heads each module with its path, and has its source map inline.
  ...[...code.matchAll(/^\/\*{3}\/ "(.+)"/gm)].map(([, file]) => file),
];
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', licenceNotices(bundled));
// Written last: scripts/set-up.js takes it as the sign of a finished build.
writeFileSync('dist/workflows.cjs', code);
