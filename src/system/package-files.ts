import { existsSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const root = findPackageRoot(path.dirname(fileURLToPath(import.meta.url)));

/** A file that ships with Tidemill, such as `prompts/plan.md` or `dist/worker.js`. */
export function packageFile(...parts: string[]): string {
  return path.join(root, ...parts);
}

function findPackageRoot(folder: string): string {
  const found = existsSync(path.join(folder, 'package.json')) || folder === path.dirname(folder);
  return found ? folder : findPackageRoot(path.dirname(folder));
}
