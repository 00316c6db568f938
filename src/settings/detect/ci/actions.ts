// The workflows of GitHub Actions, whose format Gitea and Forgejo share.
import * as z from 'zod';
import { isMapping } from '../../values.ts';
import { dig } from '../repository-files.ts';
import { lenientEntries, lenientList, lenientText, lenientVariables, type StepOfJob } from './step.ts';

/** Actions that only run a linter, as the commands that they come to. */
const LINTING_ACTIONS: Partial<Record<string, { program: string; args: string }>> = {
  'golangci/golangci-lint-action': { program: 'golangci-lint run', args: '' },
  'astral-sh/ruff-action': { program: 'ruff', args: 'check' },
  'chartboost/ruff-action': { program: 'ruff', args: 'check' },
  'psf/black': { program: 'black', args: '--check .' },
  'pre-commit/action': { program: 'pre-commit run', args: '--all-files' },
};

const settings = {
  env: lenientVariables,
  defaults: z.unknown().optional(),
  if: z.coerce.string().optional(),
  'continue-on-error': z.unknown().optional(),
};
const step = z.object({
  ...settings,
  run: lenientText,
  uses: lenientText,
  with: lenientVariables,
  shell: lenientText,
  'working-directory': lenientText,
});
const job = z.object({
  ...settings,
  'runs-on': z.unknown().optional(),
  environment: z.unknown().optional(),
  steps: lenientList(step),
});
const workflow = z.object({ ...settings, on: z.unknown().optional(), jobs: lenientEntries(job) });

type Step = z.output<typeof step>;

export function stepsOfActions(document: unknown): StepOfJob[] {
  const top = workflow.safeParse(document).data;
  if (!top || !runsOnChanges(top.on)) return [];
  return top.jobs.flatMap(([name, { steps, ...own }]) => {
    const isWindows = /^windows/.test(String(own['runs-on']));
    if (!isBinding(own) || own.environment || isWindows) return [];
    const byDefault = (key: string): string | undefined =>
      lenientText.parse(dig(own.defaults, 'run', key) ?? dig(top.defaults, 'run', key));
    const amidSecrets = Object.values({ ...top.env, ...own.env }).some((value) => value.includes('secrets.'));
    return steps.filter(isBinding).flatMap((each) => {
      const script = each.run ?? commandOfAction(each);
      if (!script || !/^(ba)?sh\b/.test(each.shell ?? byDefault('shell') ?? 'sh')) return [];
      const folder = each.run
        ? (each['working-directory'] ?? byDefault('working-directory'))
        : each.with['working-directory'];
      return {
        job: name,
        folder: folder?.replace(/^\$\{\{\s*github\.workspace\s*\}\}/, '.') ?? '.',
        script,
        env: each.env,
        amidSecrets,
      };
    });
  });
}

/** A workflow for tags, for a schedule or for a button is not what a change has to pass. */
function runsOnChanges(on: unknown): boolean {
  const events = isMapping(on) ? Object.keys(on) : [on].flat().map(String);
  const isForTags = dig(on, 'push', 'tags') !== undefined && dig(on, 'push', 'branches') === undefined;
  return events.some(
    (event) => /^(pull_request|merge_group|workflow_call)$/.test(event) || (event === 'push' && !isForTags),
  );
}

function isBinding(part: Pick<Step, 'if' | 'continue-on-error'>): boolean {
  const isRare = /^(\$\{\{\s*)?false\b|(?<!!)failure\(\)|==\s*'windows|refs\/tags\//i.test(part.if ?? '');
  return !isRare && String(part['continue-on-error']) !== 'true';
}

function commandOfAction({ uses = '', with: inputs }: Step): string | undefined {
  const action = LINTING_ACTIONS[uses.replace(/^https?:\/\/[^/]+\/|@.*/g, '')];
  return action && [action.program, inputs.args ?? action.args, inputs.src].filter(Boolean).join(' ');
}
