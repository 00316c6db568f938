// A file's name is bytes, and need not be UTF-8. In a name that is not, each high byte is held as a lone surrogate.
import { isUtf8 } from 'node:buffer';

const SURROGATE_BASE = 0xdc00;
const HELD_BYTE = /([\udc80-\udcff])/u;

/** For a path, or a list of them with NULs between. */
export function decodeNames(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(/[^/\0]+/g, (name) => {
    const own = Buffer.from(name, 'latin1');
    if (isUtf8(own)) return own.toString();
    return name.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(SURROGATE_BASE + byte.charCodeAt(0)));
  });
}

/** What the file system and git take for such a path. */
export function encodeNames(text: string): string | Buffer {
  if (!HELD_BYTE.test(text)) return text;
  const parts = text.split(HELD_BYTE);
  return Buffer.concat(
    parts.map((part, index) =>
      index % 2 === 0 ? Buffer.from(part) : Buffer.of(part.charCodeAt(0) - SURROGATE_BASE),
    ),
  );
}
