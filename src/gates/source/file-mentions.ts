// Tells whether a line of source names a file, by its path or in an import.
import { posix } from 'node:path';
import { escapeRegExp } from '../../domain/text.ts';

const IMPORT = /^\s*(from|import|use|(pub )?mod)\b|\b(require|import)\(|\bfrom ['"]/;

/** The word by which other files name this one. */
export function moduleName(path: string): string {
  const stem = posix.basename(path).replace(/(?<!^)\..*/, '');
  const isFolders = path.endsWith('.go') || /^(index|__init__|mod)$/.test(stem);
  return isFolders && path.includes('/') ? posix.basename(posix.dirname(path)) : stem;
}

export function namesFile(line: string, path: string): boolean {
  if (!line.includes(moduleName(path)) && !line.includes(posix.basename(path))) return false;
  const [name, whole] = [escapeRegExp(moduleName(path)), escapeRegExp(posix.basename(path))];
  const asPath = new RegExp(`/${name}(/index)?(\\.\\w+)?['"\`]|(?<![\\w.-])${whole}(?![\\w.])`);
  return asPath.test(line) || (IMPORT.test(line) && new RegExp(`\\b${name}\\b`).test(line));
}
