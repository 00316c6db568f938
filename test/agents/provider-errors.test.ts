import { providerError } from '../../src/agents/provider-errors.ts';

test.each([
  ['unexpected status 401 Unauthorized', 'login'],
  ['Internal error: invalid x-api-key', 'login'],
  ['exceeded retry limit, last status: 429 Too Many Requests', 'rate-limit'],
  ['429 Too many tokens for this API key', 'rate-limit'],
  ['You’ve hit your usage limit.', 'quota'],
  ['429 You have exhausted your daily quota', 'quota'],
  ['400 Your credit balance is too low', 'billing'],
  ['Quota exceeded. Check your plan.', 'billing'],
  ['503 The authentication service is down', 'transient'],
  ['Connection failed: 127.0.0.1:401', 'transient'],
  ['404 No such model', 'launch'],
])('%s is %s', (message, kind) => {
  expect(providerError(message)).toMatchObject({ fault: { kind, message } });
});

test.each([
  "Codex ran out of room in the model's context window.",
  '400 prompt is too long',
  'ContextOverflowError',
])('%s is an overflow', (message) => expect(providerError(message)).toEqual({ kind: 'overflow' }));

describe('a stated reset', () => {
  beforeAll(() => void import.meta.jest.useFakeTimers({ now: new Date(2027, 0, 10, 14, 0) }));
  afterAll(() => void import.meta.jest.useRealTimers());

  test.each([
    ['try again at 3:30 PM.', new Date(2027, 0, 10, 15, 31)],
    ['try again at 5:01 AM.', new Date(2027, 0, 11, 5, 2)],
    ['try again at Jan 13th, 2027 9:00 AM.', new Date(2027, 0, 13, 9, 1)],
    ['try again in 2s.', new Date(2027, 0, 10, 14, 0, 2)],
    ['regain access on 2027-02-01 at 00:00 UTC.', new Date('2027-02-01T00:00Z')],
  ])('is read from "%s"', (words, time) => {
    expect(providerError(`Usage limit: ${words}`)).toMatchObject({ fault: { retryAt: time.getTime() } });
  });
});
