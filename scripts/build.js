// Builds the programs in dist/, and the workflow bundle, which is too slow to make at every start.
import { chmodSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const programs = {
  tidemill: 'src/cli/main.ts',
  worker: 'src/worker.ts',
  'job-runner': 'src/jobs/runner.ts',
  'agent-attendant': 'src/agents/attendant.ts',
};

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: Object.fromEntries(Object.entries(programs).filter(([, file]) => existsSync(file))),
  outdir: 'dist',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20',
  sourcemap: true,
  logLevel: 'warning',
});
if (existsSync('dist/tidemill.js')) chmodSync('dist/tidemill.js', 0o755);

if (existsSync('src/workflows/index.ts')) {
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const { code } = await bundleWorkflowCode({
    workflowsPath: `${process.cwd()}/src/workflows/index.ts`,
    logger: new DefaultLogger('ERROR'),
  });
  writeFileSync('dist/workflows.cjs', code);
}
