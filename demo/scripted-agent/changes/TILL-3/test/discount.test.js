import assert from 'node:assert/strict';
import { test } from 'node:test';
import { discount } from '../src/discount.js';

test('a discount is in whole cents', () => {
  assert.equal(discount(999, 15), 150);
});
