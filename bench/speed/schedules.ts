// Work that is bound by its agents and checks: how close does a run come to their own time?
import { ids, type Project } from '../../test/support/project.ts';
import { seeded } from '../../test/support/seeded.ts';
import { type Figure, inSeconds } from './figure.ts';
import { idealSeconds } from './ideal.ts';
import { inProject, measureRun } from './measure.ts';
import { serialSeconds } from './serial.ts';
import { DEFAULT_STEPS, independent, projectFor, type Workload } from './workload.ts';

export function wide() {
  const seconds = { plan: 2, 'plan-review': 2, implement: 2, qa: 2 };
  return race('8 independent stories, five 2 s calls deep', 1.4, {
    stories: ids(8).map((id) => ({ id, needs: [], seconds })),
    steps: [...DEFAULT_STEPS, 'plan-review'],
    reviewSeconds: 2,
    slots: 8,
    check: 'true',
  });
}

/** One chain is slow where the other is quick, so a barrier between waves would show. */
export function chains() {
  const stories = [14, 2, 2, 14, 14, 2, 2, 14].map((implement, at) => ({
    id: `S${at + 1}`,
    needs: at < 2 ? [] : [`S${at - 1}`],
    seconds: { implement },
  }));
  return race('Two uneven chains', 1.2, { stories, steps: [], waveSize: 2, slots: 4, check: 'true' });
}

/** A story's own check, and two rounds in the merge. */
export function slowChecks() {
  const stories = independent(ids(8));
  const threeChecks = 3 * 6;
  return race(
    '8 stories with a 6 s check',
    1.3,
    { stories, steps: [], slots: 8, check: 'sleep 6' },
    threeChecks,
  );
}

/** Three graphs, since in any one of them a small delay can change which story gets a slot. */
export async function graph() {
  const figures: Figure[] = [];
  for (const seed of [1, 2, 3]) figures.push(...(await randomGraph(seed)));
  return figures;
}

function randomGraph(seed: number) {
  const random = seeded(seed);
  const call = () => Number((5 + 15 * random()).toFixed(1));
  const stories = ids(40).map((id, at, all) => ({
    id,
    needs: all.slice(0, at).filter(() => random() < 0.05),
    seconds: { plan: call(), implement: call(), qa: call() },
  }));
  return race(`40 stories in random graph ${seed}, calls of 5 to 20 s, 8 slots`, 1.1, {
    stories,
    steps: DEFAULT_STEPS,
    reviewSeconds: call(),
    slots: 8,
    check: 'true',
  });
}

function race(work: string, target: number, workload: Workload, reference?: number): Promise<Figure[]> {
  const serial = serialSeconds(workload).then(inSeconds);
  return inProject(projectFor(workload), async (project) => {
    const ideal = reference ?? idealSeconds(workload, await wavesOf(project));
    const { seconds } = await measureRun(project);
    const figure = { work, measured: inSeconds(seconds), reference: inSeconds(ideal) };
    return [{ ...figure, ratio: seconds / ideal, target, serial }];
  });
}

async function wavesOf(project: Project): Promise<string[][]> {
  const { stories } = JSON.parse((await project.tidemill(['backlog', '--json'])).stdout);
  const waves: Record<string, string[]> = {};
  for (const { id, wave } of stories) (waves[wave] ??= []).push(id);
  return Object.values(waves);
}
