import { pollUntil } from '../../src/system/poll.ts';

test('gives the first thing that it finds', async () => {
  const looks = [undefined, false, 'found', 'later'];
  expect(await pollUntil(() => looks.shift(), { everyMs: 1 })).toBe('found');
});

test('gives nothing after its time, and has looked at least once', async () => {
  let looks = 0;
  expect(await pollUntil(() => void looks++, { everyMs: 1, withinMs: 0 })).toBeUndefined();
  expect(looks).toBeGreaterThan(0);
});

test('an abort ends the waiting', async () => {
  const abort = new AbortController();
  const polling = pollUntil(() => abort.abort(), { everyMs: 60_000, signal: abort.signal });
  await expect(polling).rejects.toMatchObject({ name: 'AbortError' });
});
