import { isAlias, isMap, isNode, isScalar, isSeq, Lexer } from 'yaml';
import { Refusal } from '../../domain/refusal.ts';
import { parseYamlDocument } from '../../system/yaml.ts';
import { refuseOver } from '../limits.ts';
import { lineFinder } from './lines.ts';
import { mappingOf, MAX_NESTING, type Node, tooDeep } from './json-yaml-nodes.ts';

const MAX_ALIASES = 100;
const QUOTES: Partial<Record<string, string>> = { QUOTE_SINGLE: "'", QUOTE_DOUBLE: '"' };

/** Every scalar is read as text. An alias shares its anchor's content, so it cannot multiply it. */
export function parseYamlTree(written: string, file: string): Node {
  const text = asYaml(written);
  const lineAt = lineFinder(text);
  refuseTooMuch(text, file, lineAt);
  // The library's check for repeated keys takes quadratic time.
  const document = parseYamlDocument(text, file, { uniqueKeys: false });
  const refusal = (offset: number, cause: string): Refusal =>
    new Refusal({ file, line: lineAt(offset), cause, remedy: 'Correct this line.' });
  const [error] = document.errors;
  if (error) {
    const [offset] = error.pos;
    const hasTab = /^ *\t/.test(text.slice(text.lastIndexOf('\n', offset - 1) + 1));
    throw refusal(offset, `This is not valid YAML: ${hasTab ? 'it is indented with a tab' : error.message}.`);
  }

  const anchors = new Map<string, Node>();
  let aliases = 0;
  const convert = (value: unknown, depth: number): Node => {
    const [start = 0, end = 0] = (isNode(value) && value.range) || [];
    const node: Node = { start, end, lines: [lineAt(start), lineAt(Math.max(start, end - 1))] };
    if (depth > MAX_NESTING) throw tooDeep(file, node.lines[0]);
    if (isAlias(value)) {
      if (++aliases > MAX_ALIASES) throw refusal(start, `This file has more than ${MAX_ALIASES} aliases.`);
      const anchored = anchors.get(value.source);
      if (!anchored) throw refusal(start, `The alias *${value.source} has no complete anchor before it.`);
      return { ...anchored, ...node };
    }
    if (isSeq(value)) node.items = value.items.map((item) => convert(item, depth + 1));
    else if (isMap(value)) {
      const pairs = value.items.map((pair): [string, number, Node] => {
        const key = convert(pair.key, depth + 1);
        return [key.text ?? '', key.lines[0], convert(pair.value, depth + 1)];
      });
      Object.assign(node, mappingOf(pairs));
    } else if (isScalar(value)) {
      node.quote = QUOTES[value.type ?? ''] ?? '';
      node.text = !node.quote && /^(~|null)$/.test(String(value.value)) ? '' : String(value.value);
    }
    if (isNode(value) && value.anchor) anchors.set(value.anchor, node);
    return node;
  };
  return convert(document.contents, 0);
}

/** Corrects lone CRs, no-break spaces and indentation by tabs alone, and keeps every offset. */
function asYaml(written: string): string {
  const text = written.replace(/\r(?!\n)/g, '\n').replaceAll(':\u00a0', ': ');
  return /^ /m.test(text) ? text : text.replace(/^\t+/gm, (tabs) => ' '.repeat(tabs.length));
}

/** The parser is slow on a long text, and on brackets or dashes without end. Its lexer is not. */
function refuseTooMuch(text: string, file: string, lineAt: (offset: number) => number): void {
  let [brackets, indicators, offset, tokens] = [0, 0, 0, 0];
  for (const token of new Lexer().lex(text)) {
    refuseOver('YAML tokens', ++tokens, file);
    if (token === '[' || token === '{') brackets++;
    else if (token === ']' || token === '}') brackets--;
    else if (token === '-' || token === '?') indicators++;
    else if (token.endsWith('\n')) indicators = 0;
    if (brackets + indicators > MAX_NESTING) throw tooDeep(file, lineAt(offset));
    if (text.startsWith(token, offset)) offset += token.length;
  }
}
