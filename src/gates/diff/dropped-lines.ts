import type { ChangedFile } from '../../domain/code-change.ts';
import type { Rejection } from '../../domain/evidence.ts';
import type { GateInput } from '../gate-input.ts';
import { isLockfile } from '../manifests.ts';
import { countOf, without } from '../multiset.ts';
import { rejectionIfAny } from '../rejections.ts';

/** After a conflict, what landed since the story began must still be there. */
export async function droppedLines(input: GateInput): Promise<Rejection | undefined> {
  const { beforeConflict, commits, work, change } = input;
  if (!beforeConflict) return undefined;
  const [landed, earlier] = await Promise.all([
    commits.change(beforeConflict.base, work.base),
    commits.change(beforeConflict.base, beforeConflict.commit),
  ]);
  // A line may have moved to another file, unless the story had such a line there anyway.
  const moved = without(change.files.flatMap(addedTo), earlier.files.flatMap(addedTo));

  const instances = change.files.flatMap((resolved) => {
    const theirs = landed.files.find(({ path }) => path === resolved.path);
    if (!theirs || theirs.status === 'deleted' || isLockfile(resolved.path)) return [];
    if (isOpaque(theirs) && isOpaque(resolved)) return [`${resolved.path} (replaced as a whole)`];
    const ours = earlier.files.find(({ path }) => path === resolved.path);
    const gone = without(removedFrom(resolved), [...removedFrom(ours), ...moved]);
    return addedTo(theirs)
      .filter((line) => gone.includes(line) && !isMerged(line, theirs, ours, resolved))
      .map((line) => `${resolved.path}: ${line}`);
  });
  return rejectionIfAny('dropped-lines', {
    problem: 'The resolution drops lines that other stories landed',
    instances,
    remedy: "Put them back beside this story's own change. If the two cannot both hold, ask a person.",
  });
}

/** Whether the edit that made a landed line lives on in a line that both sides changed. */
function isMerged(
  line: string,
  theirs: ChangedFile,
  ours: ChangedFile | undefined,
  resolved: ChangedFile,
): boolean {
  const words = wordsOf(line);
  if (words.length === 0) return true;
  if (addedTo(resolved).some((added) => without(words, wordsOf(added)).length === 0)) return true;

  const written = without(addedTo(resolved), addedTo(ours)).flatMap(wordsOf);
  // What the line has beyond the most similar one that it replaced.
  const edit = removedFrom(theirs)
    .map((replaced) => without(words, wordsOf(replaced)))
    .reduce((least, other) => (other.length < least.length ? other : least), words);
  return written.length > 0 && edit.every((word) => countOf(word, written) >= countOf(word, words));
}

/** Names, numbers and operators. Brackets and separators come and go when lines are joined. */
function wordsOf(line: string): string[] {
  return line.match(/[\p{L}\p{N}_]+|[^\s\p{L}\p{N}_,;.()[\]{}'"`]/gu) ?? [];
}

function isOpaque({ added, removed, bytes }: ChangedFile): boolean {
  return bytes > 0 && added.length + removed.length === 0;
}

function addedTo(file?: ChangedFile): string[] {
  return file?.added.map(({ text }) => text.trim()) ?? [];
}

function removedFrom(file?: ChangedFile): string[] {
  return file?.removed.map((text) => text.trim()) ?? [];
}
