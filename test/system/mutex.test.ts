import { setImmediate as nextTurn } from 'node:timers/promises';
import { withMutex } from '../../src/system/mutex.ts';

test('turns are taken in order, and one who leaves the line lets nobody overtake', async () => {
  const [order, leaving] = [[] as string[], new AbortController()];
  let finish = () => {};
  const first = withMutex('line', () => new Promise<void>((resolve) => (finish = resolve)));
  const second = withMutex('line', async () => order.push('second'), leaving.signal);
  const rest = ['third', 'fourth'].map((name) => withMutex('line', async () => order.push(name)));
  leaving.abort(new Error('left'));
  await expect(second).rejects.toThrow('left');
  await nextTurn();
  expect(order).toEqual([]);
  finish();
  await Promise.all([first, ...rest]);
  expect(order).toEqual(['third', 'fourth']);
});
