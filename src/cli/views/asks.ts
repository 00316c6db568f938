import { formatTime, indent, shortCommit } from '../../client/report/format-values.ts';
import { waysToSettle } from '../../client/report/summaries.ts';
import type { Status } from '../../client/runs/read-status.ts';
import { readAskEvidence } from '../../client/status.ts';
import { optionLines } from '../../domain/answer-options.ts';
import type { Ask } from '../../domain/run-view.ts';
import { clip, count, oneLine } from '../../domain/text.ts';
import { suggestionLines } from './columns.ts';

export interface Evidence {
  file: string;
  text: string;
}

const EXCERPT_LINES = 14;
const EXCERPT_WIDTH = 200;

/** An ask in full, with the evidence that its file holds. */
export async function presentAsk(status: Status, ask: Ask): Promise<string[]> {
  return askLines(ask, await readAskEvidence(status, ask));
}

export function askLines(ask: Ask, evidence?: Evidence): string[] {
  return [
    askHeading(ask),
    indent(ask.text.trim()),
    ...optionLines(ask).map((line) => `    ${line}`),
    ...(ask.commit ? [`  Commit: ${shortCommit(ask.commit)}`] : []),
    ...(evidence ? [`  Evidence: ${evidence.file}`, ...excerpt(evidence.text)] : []),
    ...(ask.expiresAt ? [`  Expires: ${formatTime(ask.expiresAt)}`] : []),
    ...suggestionLines(waysToSettle(ask)),
  ];
}

export function askHeading({ id, kind, story }: Ask): string {
  const about = story ? ` from ${oneLine(story)}` : '';
  return kind === 'action' ? `Action ${id}${about}, for you to do:` : `Ask ${id} (${kind})${about}:`;
}

/** Both ends, since a plan says most at its start and a log at its end. */
function excerpt(text: string): string[] {
  const lines = text.trim() ? text.trim().split('\n') : [];
  const half = EXCERPT_LINES / 2;
  const gap = `… ${count(lines.length - EXCERPT_LINES, 'more line')} …`;
  const shown =
    lines.length > EXCERPT_LINES + 1 ? [...lines.slice(0, half), gap, ...lines.slice(-half)] : lines;
  return shown.map((line) => `    | ${clip(line, EXCERPT_WIDTH)}`.trimEnd());
}
