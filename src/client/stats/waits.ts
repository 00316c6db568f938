import { groupsOf, sumOfField } from '../../domain/groups.ts';
import { type AskKind, type RunView, WITHDRAWN } from '../../domain/run-view.ts';

/** How long the asks of one kind were open. */
export interface WaitStats {
  kind: AskKind;
  asks: number;
  /** Those that nobody settled in time. */
  expired: number;
  ms: number;
  medianMs: number;
  longestMs: number;
}

/** The longest in all comes first. An action holds nothing up, so nobody waits for it. */
export function waitStats(views: RunView[]): WaitStats[] {
  const waits = views
    .flatMap(({ decisions }) => decisions)
    .flatMap(({ verb, askKind: kind, waitedMs: ms }) =>
      kind && kind !== 'action' && ms !== undefined ? [{ kind, ms, verb }] : [],
    )
    .sort((a, b) => a.ms - b.ms);
  return groupsOf(waits, ({ kind }) => kind)
    .map((group) => {
      const at = (index: number): number => group.at(index)?.ms ?? 0;
      const middle = (group.length - 1) / 2;
      return {
        kind: group[0].kind,
        asks: group.length,
        expired: group.filter(({ verb }) => verb === 'expired').length,
        ms: sumOfField(group, 'ms'),
        medianMs: Math.round((at(Math.floor(middle)) + at(Math.ceil(middle))) / 2),
        longestMs: at(-1),
      };
    })
    .sort((a, b) => b.ms - a.ms);
}

/** The first release timed no ask, and a long run drops its oldest decisions. An action's id starts with `do-`. */
export function hasUntimedAsks({ decisions, droppedDecisions }: RunView): boolean {
  const isUntimed = decisions.some(
    ({ ask, verb, waitedMs }) =>
      ask && !ask.startsWith('do-') && verb !== WITHDRAWN && waitedMs === undefined,
  );
  return isUntimed || droppedDecisions !== undefined;
}
