import { writeBundle } from '../../doctor/bundle.ts';
import { type Examination, statusOf } from '../../doctor/examination.ts';
import { diagnose } from '../../doctor/index.ts';
import { describeFault } from '../../domain/refusal.ts';
import { count } from '../../domain/text.ts';
import { print, printJson } from '../output.ts';

export interface DoctorOptions {
  dir: string;
  bundle?: boolean;
  json?: boolean;
}

const STATUS_WIDTH = 9;
const TOPIC_WIDTH = 12;

export async function doctor({ dir, bundle, json }: DoctorOptions): Promise<number> {
  const examinations = await diagnose(dir);
  const faults = examinations.flatMap((examination) => examination.faults).length;
  const file = bundle ? await writeBundle(examinations) : null;
  if (json) {
    const checks = examinations.map((examination) => ({ status: statusOf(examination), ...examination }));
    printJson({ version: 1, ok: faults === 0, checks, bundle: file });
  } else {
    print(examinations.map(row).join('\n'));
    print(faults > 0 ? `\n${count(faults, 'fault')} to put right.` : '\nReady. Next: tidemill run');
    if (file) print(`A diagnosis with no secrets, prompts or paths is in ${file}`);
  }
  return faults > 0 ? 2 : 0;
}

function row(examination: Examination): string {
  const { topic, summary, warnings, faults } = examination;
  const text = [summary, ...faults.map(describeFault), ...warnings].filter(Boolean).join('\n');
  const indented = text.replaceAll('\n', `\n${' '.repeat(STATUS_WIDTH + TOPIC_WIDTH)}`);
  return `${statusOf(examination).padEnd(STATUS_WIDTH)}${topic.padEnd(TOPIC_WIDTH)}${indented}`;
}
