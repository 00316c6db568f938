import type { Rejection } from '../../domain/evidence.ts';
import type { GateInput } from '../gate-input.ts';

export function noChange({ change }: GateInput): Rejection | undefined {
  if (change.files.length > 0) return undefined;
  return {
    kind: 'no-change',
    summary: 'Nothing was changed',
    detail:
      'Nothing was changed. Ignored files and edits to the backlog do not count. Make the change that ' +
      'the story asks for. If the code satisfies it already, change nothing and say where.',
  };
}
