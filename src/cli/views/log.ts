import { existsSync } from 'node:fs';
import type { Progress } from '../../agents/call.ts';
import { passed } from '../../domain/evidence.ts';
import { readFrom } from '../../jobs/read-log.ts';
import { nameOfStep, outcomeOfStep } from '../../report/evidence.ts';
import { formatSpan, formatTime, indent } from '../../report/format.ts';
import { outputFiles, parseProgress } from '../../runs/output.ts';
import type { CallStep, Step } from '../../runs/steps.ts';

const MARKS: Record<Progress['kind'], string> = { text: ' ', tool: '>', notice: '!' };
const NEWLINE = 0x0a;

/** Gives a function that turns steps into readable lines, each time only those that are new. */
export function logReader(): (steps: Step[], last: boolean) => Promise<string[]> {
  const offsets = new Map<string, number>();
  const opened = new Set<string>();
  const closed = new Set<string>();

  /** Whole lines only while the file may grow, so that no line or character is split. */
  const fresh = async (file: string, complete: boolean): Promise<string> => {
    const offset = offsets.get(file) ?? 0;
    const bytes = (await readFrom(file, offset)) ?? Buffer.alloc(0);
    const length = complete ? bytes.length : bytes.lastIndexOf(NEWLINE) + 1;
    offsets.set(file, offset + length);
    return bytes.toString('utf8', 0, length).trimEnd();
  };
  const output = async (step: CallStep, complete: boolean): Promise<string[]> => {
    const { progress, stdout, stderr } = outputFiles(step);
    const said = existsSync(progress)
      ? parseProgress(await fresh(progress, complete)).map(progressLine)
      : [indent(await fresh(stdout, complete))];
    return [...said, indent(await fresh(stderr, complete), '  ! ')];
  };

  return async (steps, last) => {
    const lines: string[] = [];
    for (const step of steps.filter(({ folder }) => !closed.has(folder))) {
      if (!opened.has(step.folder)) lines.push(opening(step));
      opened.add(step.folder);
      const ended = step.endedAt !== undefined;
      if (step.kind === 'call') lines.push(...(await output(step, ended || last)));
      if (ended) lines.push(...closing(step));
      if (ended) closed.add(step.folder);
    }
    return lines.filter(Boolean);
  };
}

function opening(step: Step): string {
  const attempt = step.story && step.attempt > 0 ? `, attempt ${step.attempt}` : '';
  return `== ${formatTime(step.startedAt)} ${nameOfStep(step)}${attempt}`;
}

function progressLine({ at, kind, text }: Progress): string {
  const prefix = `  ${formatTime(at).slice(11)} ${MARKS[kind]} `;
  return prefix + indent(text.trim(), ' '.repeat(prefix.length)).trimStart();
}

function closing(step: Step): string[] {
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
