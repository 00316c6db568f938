import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const EDITABLE_INSTALL = /\.(pth|egg-link)$|^__editable__.*\.py$/;
const ABSOLUTE_PATH = /^\/.*|(?<=['"])\/[^'"\n]*/gm;

/** If this is a virtualenv's `bin`: the folders from which its Python imports packages that are installed as editable. */
export function editableSourcesOf(bin: string): string[] {
  if (!existsSync(path.join(bin, '..', 'pyvenv.cfg'))) return [];
  return filesIn(path.join(bin, '..', 'lib'))
    .flatMap((python) => filesIn(path.join(python, 'site-packages')))
    .filter((file) => EDITABLE_INSTALL.test(path.basename(file)) && existsSync(file))
    .flatMap((file) => readFileSync(file, 'utf8').match(ABSOLUTE_PATH) ?? []);
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => path.join(folder, name));
  } catch {
    return [];
  }
}
