import type { Findings } from '../../activities/wave/fixes.ts';
import type { Review } from '../../activities/wave/reviews.ts';
import type { Delivery, Lull } from '../../domain/protocol.ts';
import { count } from '../../domain/text.ts';
import { Halted } from '../child/link.ts';
import { judge } from '../child/panel.ts';
import { callOn, policyOf, type Wave } from './in-hand.ts';

/** Runs the wave's checks and has what landed reviewed. Minor findings go to the ledger; blocking ones are given. */
export async function examine(wave: Wave, landed: Lull['landed']): Promise<Findings[]> {
  const findings: Findings[] = [];
  for (const repository of new Set(landed.map((story) => story.repository))) {
    const stories = landed.filter((story) => story.repository === repository);
    findings.push(...(await examineIn(wave, repository, stories)));
  }
  return findings.filter(({ seeds }) => seeds.length > 0);
}

/** Adds the fix stories, for a bounded number of rounds and then on a person's word. Says whether it added any. */
export async function orderFixes(wave: Wave, findings: Findings[]): Promise<boolean> {
  const { child } = wave;
  const seeds = findings.flatMap((found) => found.seeds);
  if (seeds.length === 0) return false;
  if (wave.fixRounds >= policyOf(wave).limits.fixRounds) {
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
    await child.step('settle the findings', (activities, step) =>
      activities.settleFixes(step, { ids, text }),
    );
    if (verb === 'approve') return false;
  }
  wave.fixRounds++;
  child.run.tell({ type: 'stories', seeds });
  return true;
}

/** Says whether the wave may close. A rejection with a reason becomes a fix story. */
export async function checkpoint(wave: Wave): Promise<boolean> {
  const { child, input, landed } = wave;
  if (!input.checkpoint || landed.length === 0) return true;
  const evidence = await child.step('show what landed', (activities, step) =>
    activities.exhibitWave(step, landed),
  );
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
  const complaint = { text, repository: landed.at(-1)?.repository };
  const { seeds } = await child.step('add a fix story', (activities, step) =>
    activities.fileComplaint(step, complaint),
  );
  child.run.tell({ type: 'stories', seeds });
  return false;
}

async function examineIn(wave: Wave, repository: string, stories: Delivery[]): Promise<Findings[]> {
  const { child, input } = wave;
  const { hasWaveChecks, steps, cast } = policyOf(wave, repository);
  const scope = { wave: input.wave, repository, tip: wave.tips[repository] ?? '', stories };
  const findings = hasWaveChecks
    ? [await child.step('wave checks', (activities, step) => activities.checkWave(step, scope))]
    : [];
  if (!steps.includes('review')) return findings;

  const chunks = await child.step('prepare the review', (activities, step) =>
    activities.chunkReview(step, scope),
  );
  for (const { material, work, stories: reviewed } of chunks) {
    const { setback, replies, confirmation } = await judge(child, cast, {
      ...callOn(wave, 'review', [material], repository),
      work,
    });
    const review: Review = {
      ...scope,
      stories: reviewed,
      replies,
      confirmation,
      upheld: setback !== undefined,
    };
    findings.push(
      await child.step('file the findings', (activities, step) => activities.fileFindings(step, review)),
    );
  }
  return findings;
}
