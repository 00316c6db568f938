import { codeSpan, oneLine } from '../../domain/text.ts';

export interface DiffComment {
  file: string;
  line: number;
  /** `old` for a line that the change removed. */
  side: 'old' | 'new';
  /** The line itself, by which the agent finds it if the numbers have moved. */
  code: string;
  text: string;
}

const CODE_LENGTH = 120;

/** The words of one revision that asks for all of these. */
export function revisionText(summary: string, comments: DiffComment[]): string {
  const lines = comments
    .toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line)
    .map(({ file, line, side, code, text }) => {
      const place = side === 'old' ? `${file}, removed line ${line}` : `${file}:${line}`;
      const quote = code.trim() ? ` ${codeSpan(oneLine(code, CODE_LENGTH))}` : '';
      return `${place}${quote}: ${text.trim()}`;
    });
  return [summary.trim(), ...lines].filter(Boolean).join('\n\n');
}
