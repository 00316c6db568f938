import { DIFF, type FilePatch, parsePatch } from './diff.ts';
import { git, type GitOptions, lines } from './git.ts';

/**
 * How many more times each line of each file occurs after a change than before it. Unlike a patch id,
 * it adds up: a squash's delta is the sum of its commits' deltas, whatever base it was made on.
 */
export type Delta = Map<string, number>;

/** Each commit's patch. A merge has none. */
export async function patchesOf(where: GitOptions, commits: string[]): Promise<Map<string, FilePatch[]>> {
  if (commits.length === 0) return new Map();
  const text = await git([...DIFF, '-U0', '--full-index', '--stdin'], { ...where, input: lines(commits) });
  const parts = `\n${text}`.split(/\n(?=[0-9a-f]{40,64}\n)/).slice(1);
  return new Map(parts.map((part) => [part.slice(0, part.indexOf('\n')), parsePatch(part)]));
}

export function deltaOf(patches: FilePatch[]): Delta {
  const delta: Delta = new Map();
  for (const patch of patches) {
    const { header, preamble, added, removed } = patch;
    const note = (line: string, change: number): void => addCount(delta, `${header}\n${line}`, change);
    for (const { text } of added) note(text, 1);
    for (const text of removed) note(text, -1);
    for (const row of preamble) {
      const [, change, mode = ''] = /^(new|old|deleted)(?: file)? (mode \d+)/.exec(row) ?? [];
      if (change) note(`\n${mode}`, change === 'new' ? 1 : -1);
    }
    if (!preamble.some((row) => row.startsWith('Binary '))) continue;
    note(`\n${blobsOf(patch).before}`, -1);
    note(`\n${blobsOf(patch).after}`, 1);
  }
  return delta;
}

export function blobsOf({ preamble }: FilePatch): { before: string; after: string } {
  const [, before = '', after = ''] = /^index (\w+)\.\.(\w+)/m.exec(preamble.join('\n')) ?? [];
  return { before, after };
}

export function touches({ header }: FilePatch, paths: string[]): boolean {
  return paths.some((path) => header.endsWith(` b/${path}`));
}

export function contains(whole: Delta, part: Delta): boolean {
  return [...part].every(([line, change]) => covers(whole, line, change));
}

/** For the parts up to each one, whether their sum is not empty and the whole contains it. */
export function containedPrefixes(whole: Delta, parts: Delta[]): boolean[] {
  const sum: Delta = new Map();
  const lacking = new Set<string>();
  return parts.map((part) => {
    for (const [line, change] of part) {
      addCount(sum, line, change);
      if (covers(whole, line, sum.get(line) ?? 0)) lacking.delete(line);
      else lacking.add(line);
    }
    return sum.size > 0 && lacking.size === 0;
  });
}

export function subtract(whole: Delta, part: Delta): void {
  for (const [line, change] of part) addCount(whole, line, -change);
}

function covers(whole: Delta, line: string, change: number): boolean {
  return change === 0 || (whole.get(line) ?? 0) / change >= 1;
}

function addCount(delta: Delta, line: string, change: number): void {
  const sum = (delta.get(line) ?? 0) + change;
  if (sum === 0) delta.delete(line);
  else delta.set(line, sum);
}
