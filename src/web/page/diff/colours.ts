import {
  type ChangeData,
  computeNewLineNumber,
  computeOldLineNumber,
  type HunkData,
  type HunkTokens,
  markEdits,
  tokenize,
  type TokenizeOptions,
} from 'react-diff-view';
import { refractor } from 'refractor';
import docker from 'refractor/docker';
import elixir from 'refractor/elixir';
import jsx from 'refractor/jsx';
import toml from 'refractor/toml';
import tsx from 'refractor/tsx';

for (const language of [docker, elixir, jsx, toml, tsx]) refractor.register(language);
refractor.alias({
  bash: ['zsh'],
  c: ['h'],
  cpp: ['cc', 'hpp'],
  elixir: ['ex', 'exs'],
  javascript: ['cjs', 'mjs'],
  markup: ['htm', 'svelte', 'vue'],
  rust: ['rs'],
  typescript: ['cts', 'mts'],
});

/** Lines that long are generated, and colouring them would hold up the page. */
const LONGEST_LINE = 1000;
/** Comparing whole blocks finds the better edits, in a time that grows with the square of their characters. */
const LARGEST_BLOCK = 4000;
// The viewer expects the list of nodes that earlier versions of refractor gave.
const highlighter = {
  highlight: (text: string, language: string) => refractor.highlight(text, language).children,
};

/** The syntax of a piece of a file, and the words that changed in its lines. */
export function colouredTokens(hunk: HunkData, path: string): HunkTokens | undefined {
  if (hunk.changes.some(({ content }) => content.length > LONGEST_LINE)) return undefined;
  const language = path.split(/[./]/).at(-1)?.toLowerCase() ?? '';
  const syntax: TokenizeOptions = refractor.registered(language)
    ? { highlight: true, refractor: highlighter, language }
    : {};
  // The viewer goes through every line above the piece, so the piece is numbered from 1 and moved back afterwards.
  const linesAbove = (numberOf: (change: ChangeData) => number): number =>
    (hunk.changes.map(numberOf).find((line) => line > 0) ?? 1) - 1;
  const above = { old: linesAbove(computeOldLineNumber), new: linesAbove(computeNewLineNumber) };
  const moved = [{ ...hunk, changes: hunk.changes.map((change) => movedUp(change, above)) }];
  const changed = hunk.changes.reduce(
    (sum, { type, content }) => sum + (type === 'normal' ? 0 : content.length),
    0,
  );
  const type = changed <= LARGEST_BLOCK ? 'block' : 'line';
  const tokens = tokenize(moved, { ...syntax, enhancers: [markEdits(moved, { type })] });
  const movedBack = (side: 'old' | 'new'): HunkTokens['new'] =>
    new Array<HunkTokens['new'][number]>(above[side]).concat(tokens[side]);
  return { old: movedBack('old'), new: movedBack('new') };
}

function movedUp(change: ChangeData, by: { old: number; new: number }): ChangeData {
  if (change.type !== 'normal')
    return { ...change, lineNumber: change.lineNumber - (change.type === 'delete' ? by.old : by.new) };
  return {
    ...change,
    oldLineNumber: change.oldLineNumber - by.old,
    newLineNumber: change.newLineNumber - by.new,
  };
}
