import { defaultPayloadConverter } from '@temporalio/common';
import { largePayloads } from '../../src/temporal/large-payloads.ts';

test('a list too large for Temporal is packed and comes back whole, and a small payload stays readable', async () => {
  const rows = Array.from({ length: 5000 }, (_, index) => ({
    id: `S${index}`,
    reason: 'Why not. '.repeat(50),
  }));
  const [large, small] = [rows, rows[0]].map((value) => defaultPayloadConverter.toPayload(value));
  const sent = await largePayloads.encode([large, small]);

  expect(large.data!.length).toBeGreaterThan(2 * 1024 * 1024);
  expect(sent[0].data!.length).toBeLessThan(512 * 1024);
  expect(sent[1]).toBe(small);
  const received = await largePayloads.decode(sent);
  expect(received.map((payload) => defaultPayloadConverter.fromPayload(payload))).toEqual([rows, rows[0]]);
});
