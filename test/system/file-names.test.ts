import fc from 'fast-check';
import { decodeNames, encodeNames } from '../../src/system/file-names.ts';

test('any bytes come back unchanged, also below a folder whose name is not ASCII', () => {
  fc.assert(
    fc.property(fc.uint8Array(), fc.string({ unit: 'grapheme' }), (bytes, folder) => {
      const encoded = encodeNames(`${folder}/${decodeNames(Buffer.from(bytes))}`);
      expect(Buffer.from(encoded)).toEqual(Buffer.concat([Buffer.from(`${folder}/`), bytes]));
    }),
    { seed: 15 },
  );
});
