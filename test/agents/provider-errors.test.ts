import { fault, providerError } from '../../src/agents/provider-errors.ts';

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
  ['Your workspace is out of credits. Add credits to continue.', 'billing'],
  ['You hit your spend cap set in your workspace.', 'billing'],
  ['Your API project has reached its spend limit.', 'billing'],
  ['API Error: 400 You have reached your specified API usage limits.', 'billing'],
  ['API Error: 400 This organization has been disabled.', 'billing'],
  ['You’ve hit your usage limit. Visit the settings to purchase more credits', 'quota'],
  ['429 You exceeded your current quota. Please retry in 30s.', 'rate-limit'],
  ['429 Server is temporarily limiting requests (not your usage limit)', 'rate-limit'],
  ['Missing environment variable: `GATEWAY_KEY`.', 'login'],
  ['403 Your account has been flagged and suspended under the usage policy', 'billing'],
  ['429 Your account is not active', 'billing'],
  ['429 Extra usage is required for long context requests.', 'billing'],
  ['400 Billing hard limit has been reached', 'billing'],
  ['400 some/name is not a valid model ID', 'model'],
  ['404 No such model', 'model'],
  ["The 'gpt-x' model is not supported when using Codex with a ChatGPT account.", 'model'],
  ['The model `gpt-x` does not exist or you do not have access to it.', 'model'],
  ["403 You don't have access to the model with the specified model ID.", 'model'],
  ['503 The model is not available right now', 'transient'],
  ['404 Not Found', 'launch'],
  ['400 messages.1: Invalid `signature` in `thinking` block', 'refused'],
])('%s is %s', (message, kind) => {
  expect(providerError(message)).toMatchObject({ fault: { kind, message } });
});

test.each([
  ['You’ve hit your usage limit for GPT-Spark. Switch to another model now', true],
  ['429 You have exhausted your daily quota on this model.', true],
  ['Selected model is at capacity. Please try a different model.', true],
  ['429 Usage credits required for 1M context', true],
  ['You’ve hit your usage limit.', undefined],
  ['500 Internal server error', undefined],
])('%s is only about one model: %s', (message, ofModel) => {
  expect(providerError(message)).toMatchObject({ fault: { ofModel } });
});

test.each([
  'API Error: 400 Output blocked by content filtering policy',
  'This request has been flagged for possible cybersecurity risk.',
  'stream disconnected before completion: Incomplete response returned, reason: content_filter',
  '403 Your input was flagged by moderation',
  'unexpected status 413 Payload Too Large',
  '429 Request too large for gpt-5 on tokens per min (TPM): Limit 30000, Requested 50000.',
])("%s is the story's failure", (message) => {
  expect(providerError(message)).toMatchObject({ kind: 'failed', why: expect.stringContaining(message) });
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

test.each([1e303, Date.now() * 1000])('a reset at %d is not believed', (retryAt) => {
  expect(fault('quota', 'No', { retryAt }).fault).toEqual({ kind: 'quota', message: 'No' });
});
