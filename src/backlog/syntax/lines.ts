export interface Line {
  /** From 1. */
  number: number;
  /** Its offset in the file's text. */
  start: number;
  /** Without its line end. */
  text: string;
}

export function linesOf(text: string): Line[] {
  let start = 0;
  return text.split(/\r\n|\r|\n/).map((content, index) => {
    const line = { number: index + 1, start, text: content };
    start += content.length;
    start += text.startsWith('\r\n', start) ? 2 : 1;
    return line;
  });
}

export function lineEndOf(text: string): string {
  return /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';
}

/** Finds the number of the line that holds an offset. yaml's `LineCounter` would load all of that parser. */
export function lineFinder(text: string): (offset: number) => number {
  const starts = linesOf(text).map(({ start }) => start);
  return (offset) => {
    let [low, high] = [0, starts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  };
}
