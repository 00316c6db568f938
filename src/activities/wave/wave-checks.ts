import path from 'node:path';
import { type CheckResult, passed } from '../../domain/evidence.ts';
import { oneLine } from '../../domain/text.ts';
import { ruleOutMachine } from '../../gates/blame.ts';
import { checksFor, rejectionOf } from '../../gates/index.ts';
import { FIX_BACKLOG } from '../../repository/records/generated-backlogs.ts';
import type { CheckCommand } from '../../repository/worktrees/types.ts';
import { digest, readJson, writeJson } from '../../system/files.ts';
import { LandedStories } from '../landed-stories.ts';
import type { RepositoryStep, StepContext } from '../step.ts';
import { fileFixes, type FixStories } from './fix-stories.ts';
import { baseOfWave, recordReview, type WaveScope } from './reviews.ts';

/** A red wave check becomes a fix story, which that same check decides. */
export async function checkWave(context: StepContext, scope: WaveScope): Promise<FixStories> {
  const { wave, repository, tip } = scope;
  const repo = await context.run.repository(repository);
  const step = context.in(repo);
  const base = await baseOfWave(repo, scope.stories);
  const changed = await repo.git.commits.changedPaths(base, tip);
  const commands = checksFor({ ...repo.settings, checks: repo.settings.waveChecks }, changed, []);
  const checks = await step.check('checks', {
    lane: 'story',
    commit: tip,
    base,
    checks: commands,
    all: true,
  });
  await step.recordProof({ of: 'wave', wave, base, commit: tip, checks });
  const red = checks.filter((check) => !passed(check));
  const missing = red.find(({ verdict }) => verdict === 'cannot-start');
  // Wave checks are not tried on the base, so this may be a slip in the settings, which no agent can mend.
  if (missing)
    throw new Error(`The wave check \`${missing.command}\` cannot start: ${oneLine(missing.output)}`);
  await ruleOutMachineFor(step, tip, commands, checks);
  const beingFixed = red.length > 0 ? await step.once('in-hand', () => checksBeingFixed(step, scope)) : [];
  const fixes = red
    .filter(({ command }) => !beingFixed.includes(command))
    .map((check) => {
      const { summary, detail } = rejectionOf(check);
      return {
        title: `Make the wave check pass: ${check.command}`,
        body: detail,
        criteria: [{ text: `No longer: ${summary}`, check: check.command }],
      };
    });
  const findings = await fileFixes(step, repository, fixes, scope.stories);
  if (!repo.settings.steps.includes('review')) await recordReview(step, scope);
  return findings;
}

/** Wave checks are not tried on the base, so a red one is compared with the last tip that it passed in this run. */
async function ruleOutMachineFor(
  step: RepositoryStep,
  tip: string,
  commands: CheckCommand[],
  results: CheckResult[],
): Promise<void> {
  const { run, repo } = step;
  for (const [index, result] of results.entries()) {
    const file = path.join(run.folder, 'wave-checks', `${digest(`${repo.name} ${result.command}`)}.json`);
    if (passed(result)) {
      await writeJson(file, tip);
      continue;
    }
    const lastPassed = await readJson<string>(file);
    if (lastPassed === undefined) continue;
    // It did pass there, whatever its paths, so no second commit needs trying.
    const runner = { ...step.runner('story', lastPassed, repo.settings.waveChecks), runBase: lastPassed };
    await ruleOutMachine(runner, `checks-${index + 1}`, { ...result, during: 'check' }, commands);
  }
}

/** Waves overlap, so another may have met the same red check. A second fix would find nothing to change. */
async function checksBeingFixed({ run }: StepContext, { repository, tip }: WaveScope): Promise<string[]> {
  const history = await LandedStories.read(run, { [repository]: tip });
  return (await run.addedStories())
    .filter(
      (story) => story.backlog === FIX_BACKLOG && story.repository === repository && !history.holds(story),
    )
    .flatMap(({ criteria }) => criteria.flatMap(({ check }) => check ?? []));
}
