import fc from 'fast-check';
import fs from 'node:fs';
import path from 'node:path';
import { CappedLog } from '../../src/jobs/capped-log.ts';
import { scratchFolder } from './support.ts';

const folder = scratchFolder();
afterAll(() => fs.rmSync(folder, { recursive: true }));

test('a log stays within its limit, and accounts for every byte', () => {
  const chunks = fc.array(fc.string({ maxLength: 700, size: 'max' }), { maxLength: 8 });
  fc.assert(
    fc.property(chunks, fc.integer({ min: 256, max: 2000 }), (texts, limit) => {
      const file = path.join(folder, 'log');
      const log = new CappedLog(file, limit);
      for (const text of texts) log.write(Buffer.from(text));
      const [whole, kept] = [texts.join(''), fs.readFileSync(file, 'utf8')];
      expect(kept.length).toBeLessThanOrEqual(limit);
      if (whole.length <= limit) return expect(kept).toBe(whole);
      const [head, leftOut, tail] = kept.split(/\n\[(\d+) bytes left out]\n/);
      expect(head + whole.slice(head.length, head.length + Number(leftOut)) + tail).toBe(whole);
    }),
    { seed: 1, numRuns: 60 },
  );
});
