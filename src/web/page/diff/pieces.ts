// A diff is drawn in pieces, so that a long one needs only those that are near the screen.
import { type ChangeData, type HunkData, parseDiff } from 'react-diff-view';

export interface DiffPiece {
  /** Set for the first piece of a hunk. */
  header?: string;
  hunk: HunkData;
}

/** With `inPairs`, each removed line is followed by the one that replaces it, as a split diff needs. */
export function piecesOf(hunks: string, inPairs: boolean, mostLines: number): DiffPiece[] {
  const patch = `diff --git a/file b/file\n--- a/file\n+++ b/file\n${hunks}\n`;
  const [file] = parseDiff(patch, inPairs ? { nearbySequences: 'zip' } : {});
  return (file?.hunks ?? []).flatMap((hunk) =>
    Array.from({ length: Math.ceil(hunk.changes.length / mostLines) }, (_, index) => ({
      header: index === 0 ? hunk.content : undefined,
      hunk: { ...hunk, changes: hunk.changes.slice(index * mostLines, (index + 1) * mostLines) },
    })),
  );
}

/** A line that is on both sides is known by its new number. */
export function placeOfChange(change: ChangeData): { side: 'old' | 'new'; line: number } {
  if (change.type === 'normal') return { side: 'new', line: change.newLineNumber };
  return { side: change.type === 'delete' ? 'old' : 'new', line: change.lineNumber };
}
