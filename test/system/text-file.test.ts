import fc from 'fast-check';
import { decodeText, encodeLike } from '../../src/system/text-file.ts';

const ENCODERS = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-16LE': (text) => Buffer.from(text, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(text, 'utf16le').swap16(),
};
const anyText = fc.string({ unit: 'binary' }).map((text) => text.replace(/[\0\uFEFF]/g, ''));

test.each(Object.entries(ENCODERS))('%s is read and written back as it was', (_, encode) => {
  // Without a byte order mark, only a file that starts with an ASCII character shows that it is UTF-16.
  const property = fc.property(
    fc.constantFrom('#', '\n', '\uFEFF', '\uFEFF\u4E00'),
    anyText,
    (start, rest) => {
      const bytes = encode(`${start}${rest}\uFFFD`);
      const text = decodeText(bytes, 'file');
      expect(text).toBe(`${start.replace('\uFEFF', '')}${rest}\uFFFD`);
      expect(encodeLike(bytes, text).equals(bytes)).toBe(true);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each(['', 'a'])('the tiny file %j is read', (text) => {
  expect(decodeText(Buffer.from(text), 'file')).toBe(text);
});

test.each([
  ['Latin-1', Buffer.from('a\ncafé', 'latin1'), 'file:2: This line is not valid UTF-8.'],
  ['a stray NUL', Buffer.from('ab\nc\n\0'), 'file:3: This line is not valid UTF-8 text: it has a NUL byte.'],
  [
    'UTF-16 that is cut short',
    Buffer.from('a\nb', 'utf16le').subarray(0, -1),
    'file:2: This line is not valid UTF-16LE.',
  ],
  ['UTF-32', Buffer.from([0xff, 0xfe, 0, 0, 0x61, 0, 0, 0]), 'it has a NUL byte'],
])('%s is refused with its line', (_, bytes, message) => {
  expect(() => decodeText(bytes, 'file')).toThrow(message);
});
