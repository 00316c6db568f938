import fc from 'fast-check';
import { mask, StreamMask } from '../../src/jobs/mask.ts';
import { secretsIn } from '../../src/jobs/secrets.ts';

test.each([
  ['ANTHROPIC_API_KEY', 'some-long-value', ['some-long-value']],
  ['npm_config__authToken', 'some-long-value', ['some-long-value']],
  ['PGPASSWORD', 'some-long-value\n', ['some-long-value']],
  ['DATABASE_URL', 'postgres://app:p%40ss-word@db/app', ['p%40ss-word', 'p@ss-word']],
  ['REMOTE', 'https://a-token-in-place-of-a-user@example.com/x', ['a-token-in-place-of-a-user']],
  ['DATABASE_URL', 'postgres://postgres:postgres@db/app', []],
  ['GITHUB_TOKEN', 'true', []],
  ['SSH_AUTH_SOCK', '/run/user/1000/agent', []],
  ['GIT_AUTHOR_EMAIL', 'someone@example.com', []],
  ['PWD', '/home/me/project', []],
])('%s=%j holds the secrets %j', (name, value, secrets) => {
  expect(secretsIn({ [name]: value })).toEqual(secrets);
});

test('masks the longest secret, literally, and as JSON spells it', () => {
  expect(mask('a.c abc a.c-d', ['a.c', 'a.c-d', ''])).toBe('[secret] abc [secret]');
  expect(mask(JSON.stringify('one\n"two"'), ['one\n"two"'])).toBe('"[secret]"');
});

test('a stream is masked as its whole text is, however it is split', () => {
  const text = (maxLength: number) =>
    fc.string({ unit: fc.constantFrom('a', 'b', 'é', '\n'), maxLength, size: 'max' });
  const sizes = fc.infiniteStream(fc.integer({ min: 1, max: 6 }));
  fc.assert(
    fc.property(text(40), fc.array(text(4), { maxLength: 3 }), sizes, (whole, secrets, size) => {
      const stream = new StreamMask(secrets);
      const parts = [];
      for (let rest = Buffer.from(whole); rest.length > 0;) {
        const chunk = rest.subarray(0, size.next().value);
        parts.push(stream.push(chunk));
        rest = rest.subarray(chunk.length);
      }
      expect(Buffer.concat([...parts, stream.flush()]).toString()).toBe(mask(whole, secrets));
    }),
    { seed: 1, numRuns: 400 },
  );
});
