import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { forgeProse, forgeTitle } from '../../../src/delivery/text/forge-text.ts';

test('code, paragraphs and lists are kept', () => {
  const text = 'Calls `feed<T>(a_b)`\nonce.\n\n* one\n  more\n2) two\n\n```js\nif (a < b) go();\n```\nEnd';
  expect(forgeProse(text)).toBe(
    'Calls `feed<T>(a_b)` once.\n\n- one more\n2. two\n\n```\nif (a < b) go();\n```\n\nEnd',
  );
});

test('mentions, issues and addresses become code', () => {
  const text = 'Fixes #12, closes acme/shop#3 and https://example.com/a/b/issues/4. Ask @acme/team';
  const expected =
    'Fixes `#12`, closes `acme/shop#3` and `https://example.com/a/b/issues/4`. Ask `@acme/team`';
  expect([forgeProse(text), forgeTitle(text)]).toEqual([expected, expected]);
});

test('no text renders as a link, an image, HTML, a mention or an issue', () => {
  const pieces = [
    '`',
    '``',
    '```',
    '\n',
    '\n\n',
    ' ',
    '    ',
    '\\',
    '@me',
    '#1',
    'GH-2',
    '&#64;',
    '<b>',
    '- ',
    '1. ',
    '# ',
    '~~~',
    '===',
    '![a](b)',
    '[a]: b',
    'http://a.b',
    '|',
    'x',
    '*',
  ];
  const markdown = new MarkdownIt({ html: true });
  const holds = (parts: string[]) => {
    const html = markdown.render(`${forgeProse(parts.join(''))}\n\nThe end`);
    const outsideCode = html.replace(/<code>[^]*?<\/code>/g, ' ');
    expect(
      outsideCode.replace(/<\/?(p|ul|ol|li|pre)( start="\d+")?>/g, '').replaceAll('&amp;#64;', ''),
    ).not.toMatch(/<|@\w|#\d|GH-\d|http:\/\/\w/);
    expect(html).toMatch(/<p>The end<\/p>\n$/);
  };
  fc.assert(fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 20 }), holds), {
    seed: 1,
    numRuns: 5000,
  });
});
