import { promptEvent, promptList, renderPrompt } from '../../../src/activities/calls/prompt-sections.ts';

const TEMPLATE = `Rules.
## Plan
{{plan}}
{{#failure}}
## Failure
{{failure}}
{{/failure}}
{{#said}}
## Said
{{said}}
{{/said}}
`;

/** What one session is sent for each of these views in turn. */
function sent(views: object[], template = TEMPLATE, partials = {}) {
  let heard: string[] | undefined;
  return views.map((view) => {
    const { news, keys } = renderPrompt(template, { plan: 'Do it', ...view }, partials, heard);
    heard = keys;
    return news;
  });
}

const said = (...words: string[]) => ({ said: promptList(words, '; ') });
const failure = (text: string, attempt: number) => ({ failure: promptEvent(text, attempt) });

test('a new session gets everything, and one that goes on only the sections that have changed', () => {
  expect(sent([said('a', 'b'), said('a', 'b'), { plan: 'Do more' }])).toEqual([
    'Rules.\n## Plan\nDo it\n## Said\na; b\n',
    '',
    '## Plan\nDo more\n',
  ]);
});

test('a value is never cut at a heading of its own', () => {
  const [, second] = sent([{ plan: '## One\na\n## Two\nb' }, { plan: '## One\na\n## Two\nc' }]);
  expect(second).toBe('## Plan\n## One\na\n## Two\nc\n');
});

test('a list brings only its new items, and one that is said again comes last again', () => {
  const [, added, repeated] = sent([said('tabs'), said('tabs', 'spaces'), said('spaces', 'tabs')]);
  expect(added).toBe('## Said\n; spaces\n');
  expect(repeated).toBe('## Said\nspaces; tabs\n');
});

test('the same failure is told again for another attempt, and not within one', () => {
  const told = '## Failure\nRed\n';
  expect(sent([{}, failure('Red', 2), failure('Red', 2), failure('Red', 3)]).slice(1)).toEqual([
    told,
    '',
    told,
  ]);
});

test('what follows a partial is apart from it', () => {
  const [, second] = sent([{ n: 1 }, { n: 2 }], '{{> rules}}\nAttempt {{n}}', { rules: 'Rules.\n' });
  expect(second).toBe('Attempt 2');
});

test("a user's template with no heading is sent again around whatever is new", () => {
  const [, second] = sent([{}, failure('Red', 2)], 'Follow {{plan}}. {{failure}}');
  expect(second).toBe('Follow Do it. Red');
});
