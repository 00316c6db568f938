// Which landed stories deserve a close look, and why.
import { count } from '../../domain/text.ts';
import { attemptsOf } from '../../evidence/attempts.ts';
import { isCall, isProof } from '../../evidence/steps.ts';
import { criteriaEvidence, latestProof } from '../../evidence/verdicts.ts';
import type { StoryAccount, WorkAccount } from '../report/story-account.ts';
import type { Concern } from './types.ts';

const LEVELS: Concern['level'][] = ['high', 'medium', 'low'];
const MANY_ATTEMPTS = 3;

// Step records keep their flags as sentences.
const WAIVER = /^A person waived /;
const TEST_CHANGE =
  /^Tests were removed or loosened|^More tests were changed|; a fresh planner agreed: | was (added|modified|deleted|renamed); /;

/** Of a story and its landed revisions together, gravest first. */
export function concernsOf(account: StoryAccount, unmadeRequest?: string): Concern[] {
  const works: WorkAccount[] = [account, ...account.revisions.filter(({ state }) => state === 'landed')];
  const proofs = works.flatMap(({ steps }) => latestProof(steps) ?? []);
  const flags = works.flatMap(flagsOfLandedWork);
  const criteria = latestCriteria(works);
  const attempts = attemptsOf(account.steps);
  const flaky = works
    .flatMap(({ steps }) => steps.filter(isProof).flatMap(({ checks }) => checks))
    .filter(({ verdict }) => verdict === 'flaky');
  const testChanges = [
    ...flags.filter((flag) => !WAIVER.test(flag) && TEST_CHANGE.test(flag)),
    ...proofs.flatMap(({ tests }) => tests?.removed.map((name) => `No longer runs: ${name}`) ?? []),
    ...proofs.flatMap(({ tests }) => tests?.skipped.map((name) => `Is skipped: ${name}`) ?? []),
  ];
  const criteriaThat = (matches: (criterion: (typeof criteria)[number]) => boolean): string[] =>
    criteria.filter(matches).map(({ criterion }) => criterion);
  const criteriaAre = (words: string) => (amount: number) =>
    `${count(amount, 'criterion', 'criteria')} ${words}`;

  return [
    concern('high', () => 'Requested change not made', unmadeRequest === undefined ? [] : [unmadeRequest]),
    concern(
      'high',
      () => 'Gate waived',
      flags.filter((flag) => WAIVER.test(flag)),
    ),
    concern('high', () => 'Tests changed', testChanges),
    concern(
      'high',
      criteriaAre('not met'),
      criteriaThat(({ met }) => met === false),
    ),
    concern(
      'high',
      () => 'No evidence',
      works.some(({ steps }) => steps.length === 0)
        ? ['Its evidence has been cleaned away, or is in another home.']
        : [],
    ),
    concern(
      'medium',
      (amount) => count(amount, 'untested line'),
      proofs.flatMap(({ untested = [] }) => untested.map(({ file, line }) => `${file}:${line}`)),
    ),
    concern(
      'medium',
      criteriaAre('not judged'),
      criteriaThat(({ met }) => met === null),
    ),
    concern(
      'medium',
      criteriaAre('only read'),
      criteriaThat(({ met, shown }) => met === true && shown === 'read'),
    ),
    concern(
      'medium',
      (amount) => count(amount, 'remark'),
      flags.filter((flag) => !WAIVER.test(flag) && !TEST_CHANGE.test(flag)),
    ),
    concern(
      'medium',
      () => 'High risk',
      account.story?.risk === 'high' ? ['The backlog marks this story as a high risk.'] : [],
    ),
    concern(
      attempts.length >= MANY_ATTEMPTS ? 'medium' : 'low',
      () => count(attempts.length, 'attempt'),
      attempts.slice(0, -1).map(({ name, steps }) => {
        const why = steps.findLast(({ rejection }) => rejection)?.rejection?.summary;
        return `Attempt ${name}: ${why ?? 'it did not finish'}`;
      }),
    ),
    concern(
      'low',
      () => 'Flaky check',
      flaky.map(({ command }) => `Passed only on a retry: ${command}`),
    ),
  ].flat();
}

/** No number of lesser concerns outweighs a graver one. Stories that are alike keep their order. */
export function riskiestFirst<Item extends { concerns: Concern[] }>(items: Item[]): Item[] {
  const weighed = items.map((item) => ({
    item,
    weights: [
      ...LEVELS.map((level) => item.concerns.filter((each) => each.level === level).length),
      item.concerns.flatMap(({ details }) => details).length,
    ],
  }));
  return weighed
    .sort((a, b) => b.weights.map((weight, i) => weight - (a.weights[i] ?? 0)).find(Boolean) ?? 0)
    .map(({ item }) => item);
}

function concern(level: Concern['level'], label: (amount: number) => string, all: string[]): Concern[] {
  const details = [...new Set(all)];
  return details.length > 0 ? [{ level, label: label(details.length), details }] : [];
}

/** The flags of a proof that was followed by another are about work that did not land. */
function flagsOfLandedWork({ steps }: WorkAccount): string[] {
  const last = latestProof(steps);
  return steps
    .filter((step) => isCall(step) || !last || step.startedAt >= last.startedAt)
    .flatMap(({ flags = [] }) => flags);
}

/** A revision is judged by the story's criteria too, so the last verdicts cover them all. */
function latestCriteria(works: WorkAccount[]): ReturnType<typeof criteriaEvidence> {
  const judged = works
    .filter(({ steps }) => steps.length > 0)
    .flatMap(({ story, steps }) => criteriaEvidence(story, steps));
  // After a revision, the story's own probes pass on the base too, and so no longer count as run.
  const ran = new Set(judged.flatMap(({ criterion, shown }) => (shown === 'ran' ? criterion : [])));
  return [...new Map(judged.map((each) => [each.criterion, each])).values()].map((each) =>
    ran.has(each.criterion) ? { ...each, shown: 'ran' } : each,
  );
}
