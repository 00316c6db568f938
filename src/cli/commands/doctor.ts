import { checkProject, type DoctorResult } from '../../client/doctor.ts';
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

export async function doctorCommand({ dir, bundle = false, json }: DoctorOptions): Promise<number> {
  const result = await checkProject(dir, { bundle });
  if (json) printJson({ version: 1, ...result });
  else {
    const faults = result.checks.flatMap((check) => check.faults).length;
    print(result.checks.map(row).join('\n'));
    print(result.ok ? '\nReady. Next: tidemill run' : `\n${count(faults, 'fault')} to put right.`);
    if (result.bundle) print(`A diagnosis with no secrets, prompts or paths is in ${result.bundle}`);
  }
  return result.ok ? 0 : 2;
}

function row({ status, topic, summary, warnings, faults }: DoctorResult['checks'][number]): string {
  const text = [summary, ...faults.map(describeFault), ...warnings].filter(Boolean).join('\n');
  const indented = text.replaceAll('\n', `\n${' '.repeat(STATUS_WIDTH + TOPIC_WIDTH)}`);
  return `${status.padEnd(STATUS_WIDTH)}${topic.padEnd(TOPIC_WIDTH)}${indented}`;
}
