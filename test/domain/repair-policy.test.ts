import fc from 'fast-check';
import {
  chooseRepair,
  NO_REPAIRS,
  type RejectionSummary,
  spendsAttempt,
} from '../../src/domain/repair-policy.ts';

/** Each setback is "KIND TREE FINGERPRINT". What is left out is new every time. */
function repairsChosen(attempts: number, ...setbacks: string[]) {
  let repairs = NO_REPAIRS;
  return setbacks.map((text, index) => {
    const [kind, tree = `tree-${index}`, fingerprint] = text.split(' ');
    const setback = { kind, summary: '', evidence: [], fingerprint } as RejectionSummary;
    const next = chooseRepair(repairs, setback, tree, { attempts, bounces: 2 });
    repairs = next.repairs;
    return next.repair;
  });
}

const [SAME, FRESH, PERSON] = ['same-session', 'fresh-start', 'person'];

test.each([
  ['one attempt goes straight to a person', 1, ['check'], [PERSON]],
  ['two attempts share a session', 2, ['check', 'check'], [SAME, PERSON]],
  ['the second half starts afresh', 4, ['check', 'judge', 'check', 'judge'], [SAME, FRESH, SAME, PERSON]],
  [
    'the same tree twice moves up',
    10,
    ['check a', 'agent a', 'check b', 'check b'],
    [SAME, FRESH, SAME, PERSON],
  ],
  ['the same failure twice moves up', 10, ['check a x', 'check b y', 'check c x'], [SAME, SAME, FRESH]],
  ['tampering is sent back once', 10, ['tests', 'check', 'tests'], [SAME, SAME, PERSON]],
  ['no change is sent back once', 10, ['no-change', 'no-change'], [SAME, PERSON]],
  ['unfinished work is never thrown away', 3, ['timeout', 'timeout', 'timeout'], [SAME, SAME, PERSON]],
  ['bounces have a limit of their own', 1, ['bounce', 'bounce', 'bounce'], [SAME, SAME, PERSON]],
  ["a person's no costs nothing", 1, ['person a', 'person a', 'person a'], [SAME, SAME, SAME]],
])('%s', (_, attempts, setbacks, expected) => {
  expect(repairsChosen(attempts, ...setbacks)).toEqual(expected);
});

test('a person is asked within the attempts, after one fresh start at most', () => {
  const kind = fc.constantFrom('check', 'judge', 'tests', 'scope', 'timeout', 'bounce', 'person');
  const setback = fc.tuple(kind, fc.nat(9), fc.nat(9)).map((words) => words.join(' '));
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 8 }),
      fc.array(setback, { maxLength: 30 }),
      (attempts, setbacks) => {
        const all = repairsChosen(attempts, ...setbacks);
        const unaided = all.includes('person') ? all.slice(0, all.indexOf('person')) : all;
        const spent = setbacks
          .slice(0, unaided.length)
          .filter((text) => spendsAttempt({ kind: text.split(' ')[0] } as RejectionSummary));
        expect(spent.length).toBeLessThan(attempts);
        expect(unaided.filter((repair) => repair === FRESH).length).toBeLessThanOrEqual(1);
      },
    ),
    { seed: 1 },
  );
});
