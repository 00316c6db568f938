import assert from 'node:assert/strict';
import { test } from 'node:test';
import { receipt } from '../src/receipt.js';

test('a discount comes off the total', () => {
  assert.equal(receipt('2 x Tea @ 3.50', 10), '2 x Tea: $7.00\n10% off: -$0.70\nTotal: $6.30');
});
