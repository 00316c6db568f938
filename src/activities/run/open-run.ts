import path from 'node:path';
import { Refusal } from '../../domain/refusal.ts';
import { type FiledStory, HOME_REPOSITORY } from '../../domain/story.ts';
import { clip } from '../../domain/text.ts';
import type { WaveOutline } from '../../domain/workflow-messages.ts';
import type { Policy } from '../../domain/workflow-policy.ts';
import { type Action, actions } from '../../repository/records/manual-actions.ts';
import type { Proposals } from '../../scheduler/proposals.ts';
import { policyOf } from '../../settings/rules/workflow-policy.ts';
import { writeAtomically } from '../../system/files.ts';
import { findProposals } from '../pull-requests/proposals.ts';
import { masked, type StepContext } from '../step.ts';
import { proveBase } from './prove-base.ts';
import { selectStories } from './select-stories.ts';

export type Opened =
  | {
      kind: 'open';
      policy: Policy;
      tips: Record<string, string>;
      waves: WaveOutline[];
      actions: Action[];
      proposals?: Proposals;
      notices: string[];
    }
  | { kind: 'refused'; reason: string };

/** Before any agent is called: puts each integration branch on a proven commit, and finds what is left to do. */
export async function openRun(step: StepContext): Promise<Opened> {
  const { run } = step;
  try {
    const tips: Record<string, string> = {};
    const notices: string[] = [];
    const repairs: FiledStory[] = [];
    const refusals = new Map<string, Refusal>();
    for (const [index, repo] of (await run.repositories()).entries()) {
      try {
        const start = await step.once(`start-${index + 1}`, () => proveBase(step.in(repo), index + 1));
        tips[repo.name] = start.tip;
        notices.push(...start.notices);
        if (start.repair) repairs.push(start.repair);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        refusals.set(repo.name, error);
      }
    }
    const [refusal] = refusals.values();
    if (refusal && Object.keys(tips).length === 0) throw refusal;
    await run.saveStories(repairs);
    const selection = await selectStories(run, tips);
    // One repository's failure stops the run only if the others have nothing to do.
    const outlines = selection.waves.flatMap(({ stories }) => stories);
    for (const [name, { message }] of refusals) {
      const blocks = outlines.some(
        ({ repository, settled }) => repository === name && settled?.state === 'blocked',
      );
      const text = name === HOME_REPOSITORY ? message : `In ${name}: ${message}`;
      if (blocks && outlines.every(({ settled }) => settled)) throw new Refusal({ cause: text });
      notices.push(text.split('\n', 1).join());
    }
    const policy = policyOf(run.rules);
    return {
      kind: 'open',
      policy,
      proposals: policy.pullRequests && HOME_REPOSITORY in tips ? await findProposals(run) : undefined,
      tips,
      waves: selection.waves,
      actions: await actions.read(await run.records()),
      notices: [...notices, ...selection.notices].map(masked),
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // The first line says what is wrong. The rest is output, which stays out of the history.
    const [reason = '', ...rest] = masked(error.message).split('\n');
    await writeAtomically(path.join(run.folder, 'refusal.txt'), `${rest.join('\n')}\n`);
    return { kind: 'refused', reason: clip(reason, 1000) };
  }
}
