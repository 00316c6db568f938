// What the size of a repository adds to a story, in units of one walk of its tree.
import { ids } from '../../test/support/project.ts';
import { type Figure, inSeconds, median } from './figure.ts';
import { inProject, measureRun, promptsOf } from './measure.ts';
import { backlogOf, chained } from './workload.ts';

const FILES = { few: 500, many: 50_000, inAFolder: 50 };
/** The first stories fill the pools of worktrees, which a run pays for once. */
const STORIES = { warming: 8, timed: 8 };

export async function largeRepository(): Promise<Figure[]> {
  const [small, large] = [await timeStory(FILES.few), await timeStory(FILES.many)];
  const added = large.story - small.story;
  return [
    {
      work: `What ${FILES.many.toLocaleString('en')} files add to a story of ${inSeconds(small.story)}, against \`git status\``,
      measured: inSeconds(added),
      reference: inSeconds(large.status),
      ratio: added / large.status,
      target: 10,
    },
  ];
}

function timeStory(fileCount: number) {
  const { warming, timed } = STORIES;
  const files = Object.fromEntries(
    Array.from({ length: fileCount }, (_, at) => [
      `lib/${Math.floor(at / FILES.inAFolder)}/${at}.js`,
      `exports.number = ${at};\n`,
    ]),
  );
  const backlog = backlogOf(chained(ids(warming + timed)));
  return inProject({ backlog, files, settings: { concurrency: 2 } }, async (project) => {
    await measureRun(project);
    const plannedAt = (number: number) => promptsOf(project, `S${number}.plan.`)[0].mtimeMs / 1000;
    const statuses = Array.from({ length: 7 }, () => {
      const began = performance.now();
      project.git('status', '--short');
      return (performance.now() - began) / 1000;
    });
    return { story: (plannedAt(warming + timed) - plannedAt(warming)) / timed, status: median(statuses) };
  });
}
