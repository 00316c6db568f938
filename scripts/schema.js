// Writes tidemill.schema.json, for editors, from the zod schema.
import { rmSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const outfile = '.cache/settings-schema.mjs';
await build({
  entryPoints: ['src/settings/schema.ts'],
  outfile,
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
});
const { jsonSchema } = await import(pathToFileURL(outfile).href);
writeFileSync('tidemill.schema.json', `${JSON.stringify(jsonSchema(), null, 2)}\n`);
rmSync(outfile);
