import type { Rejection } from '../../domain/evidence.ts';
import type { GateInput } from '../gate-input.ts';
import { rejectionIfAny } from '../rejections.ts';

// Git labels these three, which tells them from an underline of the same characters.
const LABELLED = /^(<{7}|>{7}|\|{7}) \S/;
const DIVIDER = /^={7}\r?$/;
const HAS_UNDERLINES = /\.(md|mdx|markdown|rst|adoc|py)$/i;

export function conflictMarkers({ change, beforeConflict }: GateInput): Rejection | undefined {
  const instances = change.files.flatMap(({ path, added }) => {
    const dividerCounts = beforeConflict !== undefined && !HAS_UNDERLINES.test(path);
    return added
      .filter(({ text }) => LABELLED.test(text) || (dividerCounts && DIVIDER.test(text)))
      .map(({ line }) => `${path}:${line}`);
  });
  return rejectionIfAny('conflict-markers', {
    problem: 'Conflict markers are left in the files',
    instances,
    remedy: 'Keep what both sides meant, and remove the markers. Indent any that are meant as an example.',
  });
}
