// Runs a TypeScript program that is not part of the product, such as the benchmark, on Node 20.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const [program] = process.argv.splice(2, 1);
const outfile = path.resolve('.cache', program.replace(/\.ts$/, '.js'));
await build({
  entryPoints: [program],
  outfile,
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
});
await import(pathToFileURL(outfile).href);
