// Takes secrets out of text and of streams.
import { escapeRegExp } from '../domain/text.ts';

const MASK = '[secret]';

export function mask(text: string, secrets: string[]): string {
  return text.replace(patternOf(spellingsOf(secrets)), MASK);
}

/** Masks a stream of bytes. It holds back only what may turn out to be the beginning of a secret. */
export class StreamMask {
  // Latin-1 gives one character for each byte, so output that is not text passes unchanged.
  private readonly spellings: string[];
  private readonly pattern: RegExp;
  private held = '';

  constructor(secrets: string[]) {
    this.spellings = spellingsOf(secrets).map((spelling) => Buffer.from(spelling).toString('latin1'));
    this.pattern = patternOf(this.spellings);
  }

  push(chunk: Buffer): Buffer {
    if (this.spellings.length === 0) return chunk;
    const text = this.held + chunk.toString('latin1');
    let undecided = this.unfinishedSecret(text, 0);
    for (const { index, 0: secret } of text.matchAll(this.pattern)) {
      if (index >= undecided) break;
      if (index + secret.length > undecided) undecided = this.unfinishedSecret(text, index + secret.length);
    }
    return this.release(text, undecided);
  }

  flush(): Buffer {
    return this.release(this.held, this.held.length);
  }

  private release(text: string, length: number): Buffer {
    this.held = text.slice(length);
    return Buffer.from(text.slice(0, length).replace(this.pattern, MASK), 'latin1');
  }

  /** Where the text ends in the first part of a secret, or else its length. */
  private unfinishedSecret(text: string, from: number): number {
    const starts = this.spellings.map((secret) => {
      let start = Math.max(from, text.length - secret.length + 1);
      while (start < text.length && !secret.startsWith(text.slice(start))) start++;
      return start;
    });
    return Math.min(...starts);
  }
}

/** Agents print JSON, in which a quote or a line break is spelt differently. */
function spellingsOf(secrets: string[]): string[] {
  const spellings = secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
  return [...new Set(spellings)].filter(Boolean);
}

function patternOf(spellings: string[]): RegExp {
  const longestFirst = spellings.toSorted((a, b) => b.length - a.length);
  return new RegExp(longestFirst.map(escapeRegExp).join('|') || '(?!)', 'g');
}
