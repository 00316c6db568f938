import { posix } from 'node:path';
import * as z from 'zod';
import { dig } from '../repository-files.ts';
import { lenientEntries, lenientList, lenientText, lenientVariables, type StepOfJob } from './step.ts';

const run = z.preprocess(
  (value) => (typeof value === 'string' ? { command: value } : value),
  z.object({
    command: z.string(),
    working_directory: lenientText,
    environment: lenientVariables,
    when: lenientText,
  }),
);
const job = z.object({ working_directory: lenientText, steps: lenientList(z.unknown()) });
const config = z.object({ jobs: lenientEntries(job), commands: lenientEntries(job) });

export function stepsOfCircleci(document: unknown): StepOfJob[] {
  const { jobs = [], commands = [] } = config.safeParse(document).data ?? {};
  const reusable = new Map(commands);
  const expanded = (steps: unknown[], callers: string[]): unknown[] =>
    steps.flatMap((step) => {
      const called = typeof step === 'string' && !callers.includes(step) && reusable.get(step);
      return called ? expanded(called.steps, [...callers, step]) : [step];
    });

  return jobs.flatMap(([name, { working_directory: folder = '~/project', steps: written }]) => {
    const steps = expanded(written, []);
    const within = (path = '.'): string =>
      posix.resolve(...[folder, path].map((each) => each.replace(/^~/, '/~')));
    // The repository is checked out into the job's folder, unless `checkout` names another.
    const root = within(steps.map((step) => lenientText.parse(dig(step, 'checkout', 'path'))).find(Boolean));
    return steps.flatMap((step) => {
      const own = run.safeParse(dig(step, 'run')).data;
      if (!own || own.when === 'on_fail') return [];
      const start = posix.relative(root, within(own.working_directory)) || '.';
      return { job: name, folder: start, script: own.command, env: own.environment, amidSecrets: false };
    });
  });
}
