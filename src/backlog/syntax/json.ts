import {
  createScanner,
  type Node as JsonNode,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { Refusal } from '../../domain/refusal.ts';
import { oneLine, type TextEdit } from '../../domain/text.ts';
import { insertion } from '../edit.ts';
import { refuseOver } from '../limits.ts';
import { plainWords } from '../status-words.ts';
import { lineEndOf, lineFinder } from './lines.ts';
import { field, mappingOf, MAX_NESTING, type Node, tooDeep } from './json-yaml-nodes.ts';

/** Comments and trailing commas are allowed. `firstLine` is where the text starts in its file. */
export function parseJsonTree(text: string, file: string, firstLine = 1): Node {
  const findLine = lineFinder(text);
  const lineAt = (offset: number): number => findLine(offset) + firstLine - 1;
  const errors: ParseError[] = [];
  refuseTooMuch(text, file, lineAt);
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error || !root) {
    const problem = error ? printParseErrorCode(error.error).replace(/(?=[A-Z])/g, ' ') : 'empty';
    const found = error && oneLine(text.slice(error.offset, error.offset + error.length), 30);
    const cause = `This is not valid JSON: ${plainWords(problem)}${found ? ` at ${found}` : ''}.`;
    throw new Refusal({ file, line: lineAt(error?.offset ?? 0), cause, remedy: 'Correct this line.' });
  }

  const convert = ({ type, offset, length, value, children = [] }: JsonNode, depth: number): Node => {
    const end = offset + length;
    const node: Node = { start: offset, end, lines: [lineAt(offset), lineAt(end - 1)] };
    if (depth > MAX_NESTING) throw tooDeep(file, node.lines[0]);
    if (type === 'string') return { ...node, text: String(value), quote: '"' };
    if (type === 'array') return { ...node, items: children.map((child) => convert(child, depth + 1)) };
    if (type !== 'object') return { ...node, text: type === 'null' ? '' : text.slice(offset, end) };
    const pairs = children.flatMap(({ children: [key, child] = [] }): [string, number, Node][] =>
      key && child ? [[String(key.value), lineAt(key.offset), convert(child, depth + 1)]] : [],
    );
    return { ...node, ...mappingOf(pairs) };
  };
  return convert(root, 0);
}

/** The scanner builds nothing and does not recurse, so it can go before the parser. */
function refuseTooMuch(text: string, file: string, lineAt: (offset: number) => number): void {
  const scanner = createScanner(text, true);
  let [depth, tokens] = [0, 0];
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const first = text.charAt(scanner.getTokenOffset());
    if ('[{'.includes(first)) depth++;
    else if (']}'.includes(first)) depth = Math.max(0, depth - 1);
    if (depth > MAX_NESTING + 1) throw tooDeep(file, lineAt(scanner.getTokenOffset()));
    refuseOver('JSON tokens', ++tokens, file);
  }
}

/** Adds an entry to a list after `last`, laid out as that is. */
export function addAfter(text: string, last: Node, value: unknown): TextEdit {
  const [, before = ''] = /([ \t]*)$/.exec(text.slice(Math.max(0, last.start - 200), last.start)) ?? [];
  const startsLine = /[\r\n]/.test(text.charAt(last.start - before.length - 1));
  const [, inner = ''] = /[\r\n]([ \t]*)\S/.exec(text.slice(last.start, last.end)) ?? [];
  if (!startsLine) return insertion(last.end, `, ${JSON.stringify(value)}`);
  const lines = ['', ...JSON.stringify(value, null, inner.slice(before.length)).split('\n')];
  return insertion(last.end, `,${lines.join(`${lineEndOf(text)}${before}`)}`);
}

/** Sets a field of an object, and adds it after the others if it is missing. */
export function setField(object: Node, name: string, value: string | boolean): TextEdit {
  const old = field(object, name);
  if (old) return { start: old.start, end: old.end, text: JSON.stringify(value) };
  const last = [...(object.fields?.values() ?? [])].at(-1);
  return insertion(last?.end ?? object.start + 1, `${last ? ', ' : ''}"${name}": ${JSON.stringify(value)}`);
}
