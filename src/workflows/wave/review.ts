import type { FixStories } from '../../activities/wave/fix-stories.ts';
import { count } from '../../domain/text.ts';
import type { StoryCommit, WaveIdle } from '../../domain/workflow-messages.ts';
import { askJudges } from '../child/judges.ts';
import { Halted } from '../child/run-channel.ts';
import { repositoryPolicyOf, waveCall, type WaveContext } from './state.ts';

/** Runs the wave's checks and has what landed reviewed. Minor findings go to the ledger; blocking ones are given. */
export async function reviewLanded(wave: WaveContext, landed: WaveIdle['landed']): Promise<FixStories[]> {
  const findings: FixStories[] = [];
  for (const repository of new Set(landed.map((story) => story.repository))) {
    const stories = landed.filter((story) => story.repository === repository);
    findings.push(...(await reviewIn(wave, repository, stories)));
  }
  return findings.filter(({ seeds }) => seeds.length > 0);
}

/** Adds the fix stories, for a bounded number of rounds and then on a person's word. Says whether it added any. */
export async function addFixes(wave: WaveContext, findings: FixStories[]): Promise<boolean> {
  const { child } = wave;
  const seeds = findings.flatMap((found) => found.seeds);
  if (seeds.length === 0) return false;
  if (wave.fixRounds >= repositoryPolicyOf(wave).limits.fixRounds) {
    const { verb } = await child.askOrHalt({
      kind: 'findings',
      text: `${count(seeds.length, 'blocking finding is', 'blocking findings are')} open after ${count(wave.fixRounds, 'round')} of fixes: ${findings[0]?.summary ?? ''}`,
      evidence: findings[0]?.evidence,
      choices: {
        answer: 'try one more round, with your words',
        approve: 'accept the work as it is, and defer them',
      },
    });
    const ids = seeds.map(({ id }) => id);
    const text = verb === 'answer' ? child.said.at(-1) : undefined;
    await child.step('settle the findings').settleFixes({ ids, text });
    if (verb === 'approve') return false;
  }
  wave.fixRounds++;
  child.run.tell({ type: 'stories', seeds });
  return true;
}

/** Says whether the wave may close. A rejection with a reason becomes a fix story. */
export async function checkpoint(wave: WaveContext): Promise<boolean> {
  const { child, input, landed } = wave;
  if (!input.checkpoint || landed.length === 0) return true;
  const evidence = await child.step('show what landed').exhibitWave(landed);
  const { verb, text } = await child.ask({
    kind: 'wave',
    text: `Approve ${child.name}, with ${count(landed.length, 'story', 'stories')} landed?`,
    evidence,
    commit: landed.at(-1)?.commit,
    choices: {
      approve: 'let later waves start',
      reject: 'with a reason, have that fixed; without one, start no later wave',
    },
  });
  if (verb === 'approve') {
    wave.landed = [];
    return true;
  }
  if (!text) throw new Halted('Rejected by a person');
  const fix = { text, repository: landed.at(-1)?.repository };
  const { seeds } = await child.step('add a fix story').fileComplaint(fix);
  child.run.tell({ type: 'stories', seeds });
  return false;
}

async function reviewIn(
  wave: WaveContext,
  repository: string,
  stories: StoryCommit[],
): Promise<FixStories[]> {
  const { child, input } = wave;
  const { hasWaveChecks, steps, cast } = repositoryPolicyOf(wave, repository);
  const scope = { wave: input.wave, repository, tip: wave.tips[repository] ?? '', stories };
  const findings = hasWaveChecks ? [await child.step('wave checks').checkWave(scope)] : [];
  if (!steps.includes('review')) return findings;

  const chunks = await child.step('prepare the review').chunkReview(scope);
  for (const { material, work, stories: reviewed } of chunks) {
    const call = { ...waveCall(wave, 'review', material, repository), work };
    const { setback, replies, confirmation } = await askJudges(child, cast, call);
    const review = { ...scope, stories: reviewed, replies, confirmation, upheld: setback !== undefined };
    findings.push(await child.step('file the findings').fileFindings(review));
  }
  return findings;
}
