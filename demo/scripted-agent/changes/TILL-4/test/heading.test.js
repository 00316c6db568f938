import assert from 'node:assert/strict';
import { test } from 'node:test';
import { heading } from '../src/heading.js';
import shop from '../src/shop.js';

test("the heading is the shop's name in capitals", () => {
  assert.equal(heading(), `*** ${shop.toUpperCase()} ***`);
});
