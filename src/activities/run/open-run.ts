import path from 'node:path';
import type { Policy } from '../../domain/policy.ts';
import type { WaveSeed } from '../../domain/protocol.ts';
import { Refusal } from '../../domain/refusal.ts';
import { type FiledStory, HOME_REPOSITORY } from '../../domain/story.ts';
import { clip } from '../../domain/text.ts';
import { writeAtomically } from '../../home/files.ts';
import { type Action, actions } from '../../records/actions.ts';
import { policyOf } from '../../site/policy.ts';
import { masked, type StepContext } from '../step.ts';
import { proveBase } from './baseline.ts';
import { drawRoster } from './roster.ts';

export type Opened =
  | {
      kind: 'open';
      policy: Policy;
      tips: Record<string, string>;
      waves: WaveSeed[];
      actions: Action[];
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
    for (const [index, site] of (await run.allSites()).entries()) {
      try {
        const start = await step.once(`start-${index + 1}`, () => proveBase(step, site, index + 1));
        tips[site.name] = start.tip;
        notices.push(...start.notices);
        if (start.repair) repairs.push(start.repair);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        refusals.set(site.name, error);
      }
    }
    const [refusal] = refusals.values();
    if (refusal && Object.keys(tips).length === 0) throw refusal;
    await run.keepStories(repairs);
    const roster = await drawRoster(run, tips);
    // One repository's failure stops the run only if the others have nothing to do.
    const seeds = roster.waves.flatMap(({ stories }) => stories);
    for (const [name, { message }] of refusals) {
      const blocks = seeds.some(
        ({ repository, settled }) => repository === name && settled?.state === 'blocked',
      );
      const text = name === HOME_REPOSITORY ? message : `In ${name}: ${message}`;
      if (blocks && seeds.every(({ settled }) => settled)) throw new Refusal({ cause: text });
      notices.push(text.split('\n', 1).join());
    }
    const owed = await actions.read(await run.records());
    return {
      kind: 'open',
      policy: policyOf(run.rules),
      tips,
      waves: roster.waves,
      actions: owed,
      notices: [...notices, ...roster.notices].map(masked),
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // The first line says what is wrong. The rest is output, which stays out of the history.
    const [reason = '', ...rest] = masked(error.message).split('\n');
    await writeAtomically(path.join(run.folder, 'refusal.txt'), `${rest.join('\n')}\n`);
    return { kind: 'refused', reason: clip(reason, 1000) };
  }
}
