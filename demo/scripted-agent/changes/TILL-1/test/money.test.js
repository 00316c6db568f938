import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatMoney } from '../src/money.js';

test('cents read as dollars', () => {
  assert.equal(formatMoney(1250), '$12.50');
});

test('a refund starts with its minus', () => {
  assert.equal(formatMoney(-5), '-$0.05');
});
