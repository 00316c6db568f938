import { passed, type ProbeResult, ranNoTest, type Rejection } from '../../domain/evidence.ts';
import type { RejectionSummary } from '../../domain/repair-policy.ts';
import type { Story } from '../../domain/story.ts';
import { fenced, oneLine } from '../../domain/text.ts';
import { runProbes } from '../../gates/probes.ts';
import { outputBlock } from '../../gates/rejections.ts';
import type { StepContext } from '../step.ts';
import type { StoryWork } from './prove-story.ts';

/** Runs the probes in QA's replies. A later reply replaces a probe, but cannot take one back. */
export async function probeStory(
  context: StepContext,
  { id, attempt, work, replies }: StoryWork & { replies: number[] },
): Promise<RejectionSummary | undefined> {
  const { story, repo } = await context.run.story(id);
  const step = context.in(repo);
  const records = await Promise.all(replies.map((number) => step.recordOf(number)));
  const given = story.criteria.map((_, index) =>
    records.flatMap((record) => (record?.kind === 'call' && record.reply?.criteria[index]?.probe) || []),
  );
  const probes = await runProbes({
    probes: given.map((versions) => versions.at(-1)),
    commit: work.commit,
    settings: repo.settings,
    runner: step.runner('story', work.base, []),
  });
  const red = probes.filter(({ withChange }) => !passed(withChange));
  const rejection = red.length > 0 ? rejectionOfProbes(story, red) : undefined;
  const flags = given.flatMap(([first, mended = first], index) =>
    mended === first || rejection
      ? []
      : `QA replaced its probe of criterion ${index + 1} after a probe had failed. It was \`${oneLine(first ?? '')}\``,
  );
  await step.recordProof({
    of: 'story',
    story: id,
    attempt,
    base: work.base,
    commit: work.commit,
    checks: [],
    probes,
    flags,
    rejection,
  });
  return rejection && step.setback(rejection);
}

function rejectionOfProbes({ criteria }: Story, red: ProbeResult[]): Rejection {
  const details = red.map(({ criterion, withChange }) => {
    const how = withChange.verdict === 'red' && ranNoTest(withChange) ? 'ran no test' : withChange.verdict;
    return [
      `Not met: ${criteria[criterion]?.text ?? ''}`,
      `This probe of QA's did not pass (${how}) in a clean checkout of the change:`,
      fenced(withChange.command, 'sh'),
      outputBlock(withChange.output),
    ].join('\n\n');
  });
  const numbers = red.map(({ criterion }) => criterion + 1).join(', ');
  return {
    kind: 'judge',
    summary: `QA's probe of criterion ${numbers} failed`,
    detail: details.join('\n\n'),
  };
}
