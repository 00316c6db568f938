import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, visit } from 'yaml';
import { type Fault, Refusal } from '../domain/refusal.ts';
import { SETTINGS_FILE } from '../domain/settings.ts';
import { messageOf } from '../domain/text.ts';
import { parseYamlDocument } from '../system/yaml.ts';

export type KeyPath = readonly PropertyKey[];

export interface SettingsDocument {
  /** Every scalar is the text that was typed, or null: only the schema knows whether `true` is a command. */
  data: unknown;
  /** The line of a key or list item, or else of the nearest one around it. */
  lineOf: (path: KeyPath) => number | undefined;
}

interface Parsed {
  document: Document.Parsed;
  lineAt: (offset: number) => number;
}

const MAX_DEPTH = 32;
const MAX_ALIASES = 100;
const TAB_WIDTHS = [2, 4, 8];
const JSON_STRING_OR_COMMENT = /("(?:[^"\\\n]|\\.)*")|(?<=^|\s)(?:\/\/.*|\/\*[^]*?\*\/)/g;
const CODE_FENCE = /^```\w*[ \t]*$/gm;
const QUOTE_IT = 'Put the value in quotes if it starts with a symbol or holds ": ".';

export function parseSettingsDocument(text: string): SettingsDocument {
  const parsed = parseAsMeant(text.replace(CODE_FENCE, ''));
  const faults = syntaxFaults(parsed);
  if (faults.length > 0) throw new Refusal(...faults);
  try {
    const data: unknown = parsed.document.toJS({ maxAliasCount: MAX_ALIASES });
    return { data: data ?? {}, lineOf: (path) => lineOf(parsed, path) };
  } catch (error) {
    const remedy = `Use at most ${MAX_ALIASES} aliases, and merge only mappings.`;
    throw new Refusal({ file: SETTINGS_FILE, cause: `${messageOf(error)}.`, remedy });
  }
}

/** YAML forbids indenting with tabs, so they get the first width at which the file makes sense. */
function parseAsMeant(saved: string): Parsed {
  // Text from a web page has no-break spaces, which neither YAML nor a shell takes for spaces.
  const text = withoutJsonComments(saved.replaceAll('\u00a0', ' '));
  const asSaved = parse(text);
  if (asSaved.document.errors.length === 0 || !text.includes('\t')) return asSaved;
  const widened = TAB_WIDTHS.map((width) =>
    parse(text.replace(/^[ \t]+/gm, (indent) => indent.replaceAll('\t', ' '.repeat(width)))),
  );
  return widened.find(({ document }) => document.errors.length === 0) ?? asSaved;
}

function withoutJsonComments(text: string): string {
  if (!/^\s*(\/[/*]|\{\s*["/])/.test(text)) return text;
  return text.replace(JSON_STRING_OR_COMMENT, (found, string?: string) => string ?? found.replace(/./g, ' '));
}

function parse(text: string): Parsed {
  const lineCounter = new LineCounter();
  const document = parseYamlDocument(text, SETTINGS_FILE, {
    customTags: ['null'],
    merge: true,
    logLevel: 'error',
    lineCounter,
  });
  return { document, lineAt: (offset) => lineCounter.linePos(offset).line };
}

/** One for each line, since after an error the parser complains more than once. */
function syntaxFaults({ document, lineAt }: Parsed): Fault[] {
  const faults = new Map<number, Fault>();
  const add = (offset: number, cause: string, remedy: string): void => {
    const line = lineAt(offset);
    if (!faults.has(line)) faults.set(line, { file: SETTINGS_FILE, line, cause, remedy });
  };
  visit(document, {
    Node(_, node, ancestors) {
      const [offset = 0] = node.range ?? [];
      if (ancestors.length > MAX_DEPTH) {
        add(offset, 'This is nested too deeply.', 'Check its brackets.');
        return visit.BREAK;
      }
      // Left alone, the check `! grep x` would lose its `!` and mean the opposite.
      if (node.tag && !node.tag.startsWith('tag:yaml.org')) add(offset, 'YAML reads ! as a tag.', QUOTE_IT);
      if (isAlias(node) && !node.resolve(document)) {
        add(offset, `YAML reads *${node.source} as an alias, and nothing has that name.`, QUOTE_IT);
      }
      return undefined;
    },
  });
  for (const { code, pos, message } of document.errors) {
    if (code === 'DUPLICATE_KEY') add(pos[0], 'This key is set twice.', 'Keep one of the two.');
    else if (code === 'MULTIPLE_DOCS') add(pos[0], 'A second YAML document starts here.', 'Remove the ---.');
    else add(pos[0], `This is not valid YAML: ${message}.`, `Check the indentation. ${QUOTE_IT}`);
  }
  return [...faults].sort(([a], [b]) => a - b).map(([, fault]) => fault);
}

function lineOf({ document, lineAt }: Parsed, path: KeyPath): number | undefined {
  for (let depth = path.length - 1; depth >= 0; depth--) {
    const node = childOf(document.getIn(path.slice(0, depth), true), path[depth]);
    if (isNode(node) && node.range) return lineAt(node.range[0]);
  }
  return undefined;
}

function childOf(parent: unknown, step: PropertyKey | undefined): unknown {
  if (isSeq(parent)) return parent.items[Number(step)];
  return isMap(parent) ? parent.items.find(({ key }) => isScalar(key) && key.value === step)?.key : undefined;
}
