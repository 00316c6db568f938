import assert from 'node:assert/strict';
import { test } from 'node:test';
import { receipt } from '../src/receipt.js';

test('the amounts end in one column', () => {
  const [, ...rows] = receipt('4 x Tea @ 3.50', 10).split('\n');
  assert.deepEqual(rows, ['4 x Tea       $14.00', '10% off       -$1.40', 'Total         $12.60']);
});
