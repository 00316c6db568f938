import { sessionAfter } from '../../../src/activities/calls/conclude-call.ts';
import type { CallEnding } from '../../../src/domain/call-result.ts';
import { NO_USAGE } from '../../../src/domain/usage.ts';

const session = { id: 'the-session', total: NO_USAGE };
const prepared = { session: { ...session, heard: ['story'] }, promptKeys: ['story', 'failure'] };

test.each([
  ['replied', 0, ['story', 'failure']],
  ['timeout', 9, ['story', 'failure']],
  ['fault', 0, ['story']],
  ['interrupted', 9, ['story']],
  ['overflow', 9, undefined],
])(
  'after a call that ends as %s with %d tokens of output, the session has heard %j',
  (kind, outputTokens, heard) => {
    const result = { ending: { kind } as CallEnding, usage: { ...NO_USAGE, outputTokens }, session };
    expect(sessionAfter(prepared, result)?.heard).toEqual(heard);
  },
);
