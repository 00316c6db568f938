// Builds the programs in dist/, and the workflow bundle, which is too slow to make at every start.
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';

// Libraries are bundled in, since finding and reading their files is most of a short command's time.
// That is why all but Temporal's are dev dependencies.
const common = {
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'linked',
  logLevel: 'warning',
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
};

rmSync('dist', { recursive: true, force: true });
const [{ code }] = await Promise.all([
  bundleWorkflowCode({
    workflowsPath: `${process.cwd()}/src/workflows/index.ts`,
    payloadConverterPath: `${process.cwd()}/src/workflows/payload-converter.ts`,
    logger: new DefaultLogger('ERROR'),
  }),
  build({ ...common, entryPoints: { tidemill: 'src/cli/main.ts' }, chunkNames: 'cli/[name]-[hash]' }),
  // The worker's SDK has native code and threads, and must share its classes with the client.
  build({
    ...common,
    entryPoints: { worker: 'src/worker.ts' },
    chunkNames: 'worker/[name]-[hash]',
    external: ['@temporalio/*'],
  }),
  build({
    ...common,
    entryPoints: { 'agent-attendant': 'src/agents/attendant.ts' },
    chunkNames: 'attendant/[name]-[hash]',
  }),
  // It starts for every job, and Node starts a CommonJS program sooner.
  build({
    ...common,
    entryPoints: { 'job-runner': 'src/jobs/runner.ts' },
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    splitting: false,
    banner: {},
  }),
]);
chmodSync('dist/tidemill.js', 0o755);
// Written last: scripts/set-up.js takes it as the sign of a finished build.
writeFileSync('dist/workflows.cjs', code);
