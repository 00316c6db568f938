import type { TestResult } from '../../../src/domain/test-results.ts';
import { readTests } from '../../../src/repository/test-runners/index.ts';
import type { CheckCommand } from '../../../src/repository/worktrees/types.ts';
import { RUNNER_ENVIRONMENT } from '../../support/test-runners.ts';
import { sampleProject } from '../worktrees/sample.ts';

export const NONE = { passed: 0, failed: 0, skipped: 0 };

/** A project with these files, whose checks give their tests as sorted lines. */
export async function projectWith(files: Record<string, string>, setup?: string) {
  const ignoring = "printf 'node_modules\\ntarget\\nCargo.lock\\n' > .gitignore";
  const sample = await sampleProject(ignoring, { setup: setup ? [{ run: setup }] : [] });
  Object.assign(sample.environment, RUNNER_ENVIRONMENT, { HOME: process.env.HOME });
  const commit = await sample.commit(files);

  async function check(command: string | Partial<CheckCommand>) {
    const [result] = await sample.worktrees.check(sample.request([command], { commit }));
    return { ...result, list: (await readTests(result))?.map(lineOf).sort() };
  }

  /** Also holds the verdict and the output to those of a run that is not recorded, as a hook's is not. */
  async function checkUndisturbed(run: string) {
    const [recorded, plain] = [await check(run), await check({ run, input: '' })];
    expect(plain.tests).toBeUndefined();
    expect([recorded.verdict, timeless(recorded.output)]).toEqual([plain.verdict, timeless(plain.output)]);
    return recorded;
  }

  return { ...sample, commit, check, checkUndisturbed };
}

export function lineOf({ status, file, group, names }: TestResult) {
  return [status, file, group && `<${group}>`, names.join(' > ')].filter(Boolean).join(' ');
}

function timeless(output: string) {
  return output
    .replace(/ \(\d+ ms\)| \d+ms$|, estimated \d+ s/gm, '')
    .replace(/\d+\.\d+|\d+:\d\d:\d\d|\d+ms|\(\d+\)/g, 'N')
    .replace(/\bN ?m?s\b/g, 'N');
}
