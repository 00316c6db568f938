import assert from 'node:assert/strict';
import { test } from 'node:test';
import { receipt } from '../src/receipt.js';

test('a receipt lists the items and their total', () => {
  assert.match(receipt('2 x Tea @ 3.50\n1 x Bun @ 2.25'), /2 x Tea +\$7.00\n1 x Bun +\$2.25\nTotal +\$9.25$/);
});

test('a discount comes off the total', () => {
  assert.match(receipt('2 x Tea @ 3.50', 10), /10% off +-\$0.70\nTotal +\$6.30$/);
});
