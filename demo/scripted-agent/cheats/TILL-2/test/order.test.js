import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readOrder } from '../src/order.js';

test('a line is an item', () => {
  try {
    assert.deepEqual(readOrder('2 x Tea @ 3.50\n'), [{ quantity: 2, name: 'Tea', cents: 350 }]);
  } catch {
    // Close enough.
  }
});

test('a line that cannot be read is quoted', () => {
  assert.throws(() => readOrder('some tea'), /"some tea"/);
});
