import type { LogEntry } from '../logs.ts';
import { nameOfStep, outcomeOfStep } from './evidence.ts';
import { describeCommandRun, formatSpan, formatTime, indent } from './format-values.ts';
import type { LoggedCommand } from '../logs/logged-commands.ts';
import type { Progress } from '../../domain/evidence.ts';
import type { StoredStep } from '../../evidence/steps.ts';

const MARKS: Record<Progress['kind'], string> = { text: ' ', tool: '>', notice: '!' };

export function logLines(entry: LogEntry): string[] {
  switch (entry.kind) {
    case 'earlier-run':
      return [earlierRunText(entry.startedAt, entry.story)];
    case 'no-steps':
      return [`No agent has worked on ${entry.story}: it is ${entry.state}.`];
    case 'start':
      return [opening(entry.step)];
    case 'setup':
      return ['== set-up', indent(entry.text.trimEnd())];
    case 'command':
      return commandLines(entry.run).map((text) => indent(text));
    case 'hook':
      return [`== ${formatTime(entry.run.startedAt)} ${commandLines(entry.run).join('\n')}`];
    case 'progress':
      return [progressLine(entry.progress)];
    case 'stdout':
    case 'stderr':
      return entry.text ? [indent(entry.text, entry.kind === 'stderr' ? '  ! ' : '  ')] : [];
    case 'denial':
      return [indent(entry.text, '  ! ')];
    case 'end':
      return closing(entry.step).filter(Boolean);
  }
}

export function earlierRunText(startedAt: number, story: string): string {
  return `This is from the run of ${formatTime(startedAt)}, the last that worked on ${story}.`;
}

function opening(step: StoredStep): string {
  const attempt = step.story && step.attempt > 0 ? `, attempt ${step.attempt}` : '';
  return `== ${formatTime(step.startedAt)} ${nameOfStep(step)}${attempt}`;
}

function progressLine({ at, kind, text }: Progress): string {
  const prefix = `  ${formatTime(at).slice(11)} ${MARKS[kind]} `;
  return prefix + indent(text.trim(), ' '.repeat(prefix.length)).trimStart();
}

function commandLines(run: LoggedCommand): string[] {
  const { result = '', failure, endedAt } = run;
  const time = endedAt === undefined ? '' : ` (${formatSpan(run, 0)})`;
  const details = failure ? [indent(failure.output.trimEnd()), `  Full log: ${failure.log}`] : [];
  return [`${describeCommandRun(run)}: ${result}${time}`, ...details].filter(Boolean);
}

function closing(step: StoredStep): string[] {
  const summary = step.kind === 'call' ? (step.reply?.summary ?? '') : '';
  return [indent(summary), `-- ${outcomeOfStep(step)} (${formatSpan(step, 0)})`];
}
