import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/basket.js';

test('the total counts every unit', () => {
  assert.equal(total([{ quantity: 2, cents: 350 }]), 700);
});

test('an empty basket is free', () => {
  assert.equal(total([]), 0);
});
