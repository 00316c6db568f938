import { chmodSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';

/** For a folder that a job could write to. Tidemill reads and writes there unconfined, and a link would lead it anywhere. */
export function removeLinks(folder: string): void {
  chmodSync(folder, 0o755);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) removeLinks(file);
    else if (!entry.isFile()) rmSync(file, { force: true });
  }
}
