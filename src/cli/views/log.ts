import { nameOfStep, outcomeOfStep } from '../../client/report/evidence.ts';
import { formatSpan, formatTime, indent } from '../../client/report/format-values.ts';
import type { StepEntry } from '../../client/runs/agent-output.ts';
import type { StoredStep } from '../../client/runs/steps.ts';
import { passed, type Progress } from '../../domain/evidence.ts';

const MARKS: Record<Progress['kind'], string> = { text: ' ', tool: '>', notice: '!' };
export function logLines(entry: StepEntry): string[] {
  switch (entry.kind) {
    case 'start':
      return [opening(entry.step)];
    case 'setup':
      return ['== set-up', indent(entry.text.trimEnd())];
    case 'progress':
      return [progressLine(entry.progress)];
    case 'stdout':
    case 'stderr':
      return entry.text ? [indent(entry.text, entry.kind === 'stderr' ? '  ! ' : '  ')] : [];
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

function closing(step: StoredStep): string[] {
  const details =
    step.kind === 'call'
      ? [step.reply?.summary ?? '']
      : step.checks.map((check) => {
          const failure = passed(check)
            ? ''
            : `\n${indent(check.output.trimEnd())}\n  Full log: ${check.log}`;
          return `${check.command}: ${check.verdict}${failure}`;
        });
  return [...details.map((text) => indent(text)), `-- ${outcomeOfStep(step)} (${formatSpan(step, 0)})`];
}
