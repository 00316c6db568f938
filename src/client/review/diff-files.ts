import { unicodeEscape } from '../../domain/text.ts';
import type { DiffFile } from './types.ts';

/** With these, git lists each file's exact name before the patch, whose own headers quote names ambiguously. */
export const DIFF_FILE_FLAGS = ['--raw', '-z', '--patch', '--find-renames', '--submodule=short'];

const ENTRY = /:(\d+) (\d+) \S+ \S+ (?:R\d+\0([^\0]+)|([A-Z]))\0([^\0]+)\0/gy;
const STATUSES: Record<string, DiffFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };
const LONGEST_PATCH = 4_000_000;
/** These would hide or reorder what a reviewer reads. */
const UNSEEN = /(?![\t\n]|\r(\n|$))[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Reads what `git diff` prints with `DIFF_FILE_FLAGS`. */
export function parseDiffFiles(output: string): DiffFile[] {
  const entries = [...output.matchAll(ENTRY)];
  const listLength = entries.reduce((length, [entry]) => length + entry.length, 0);
  const patches = output.slice(listLength + 1).split('\ndiff --git ');
  return entries.map(([, oldMode = '', mode = '', oldPath, letter = 'R', path = '']) => {
    // A file that becomes a link is removed in one patch and added in another.
    const own = patches.splice(0, letter === 'T' ? 2 : 1);
    const hunks = own.flatMap((patch) => /\n(@@ [^]*)/.exec(patch)?.[1] ?? []).join('\n');
    const isLong = hunks.length > LONGEST_PATCH;
    const notes = [
      Number(oldMode) > 0 && Number(mode) > 0 && oldMode !== mode && `Mode ${oldMode} → ${mode}.`,
      own.some((patch) => patch.includes('\nBinary files ')) && 'Binary file.',
      isLong && 'Too large to show here. Read it with `git show`.',
    ].filter(Boolean);
    return {
      path: visible(path),
      status: STATUSES[letter] ?? 'modified',
      ...(oldPath && { oldPath: visible(oldPath) }),
      added: hunks.split('\n+').length - 1,
      removed: hunks.split('\n-').length - 1,
      hunks: isLong ? '' : visible(hunks),
      ...(notes.length > 0 && { note: notes.join(' ') }),
    };
  });
}

function visible(text: string): string {
  return text.replace(UNSEEN, (character) => character.split('').map(unicodeEscape).join(''));
}
