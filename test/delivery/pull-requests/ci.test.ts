import { feedbackOfCi, judgeCi } from '../../../src/delivery/pull-requests/ci.ts';

const results = (text: string) =>
  (text.match(/\S+/g) ?? []).map((each) => {
    const [name, state] = each.split(':');
    return { name, state, summary: '' };
  });

test.each([
  ['', '', 'silent', undefined],
  ['', 'test:green', 'silent', undefined],
  ['test:green lint:green', 'test:red', 'green', undefined],
  ['test:green lint:pending', '', 'pending', ['lint']],
  ['test:red lint:pending', '', 'red', ['test']],
  ['test:red', 'test:green', 'red', ['test']],
  ['test:red lint:red', 'lint:red', 'red', ['test']],
  ['test:green lint:red', 'lint:red', 'inherited', ['lint']],
  ['test:pending lint:red', 'lint:red', 'pending', ['test']],
  ['lint:red', 'lint:pending', 'pending', ['lint']],
])('%j with %j on the base is %s', (head, base, kind, names) => {
  const verdict = judgeCi(results(head), results(base));
  expect([verdict.kind, verdict.results?.map(({ name }) => name)]).toEqual([kind, names]);
});

test('a job that is run again is the same feedback, and on another head it is new', () => {
  const [red] = results('test:red');
  const keyOf = (head: string, result) => feedbackOfCi(head.repeat(40), [result])[0].key;
  expect(keyOf('a', { ...red, job: '2', summary: 'Again' })).toBe(keyOf('a', red));
  expect(keyOf('b', red)).not.toBe(keyOf('a', red));
  expect(keyOf('a', { ...red, name: 'lint' })).not.toBe(keyOf('a', red));
});
