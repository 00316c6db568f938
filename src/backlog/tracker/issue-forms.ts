// Issue forms and templates put each field under a heading.
import { type LabelName, labelNamed } from '../syntax/labels.ts';
import { between, BULLET, parseMarkdown } from '../syntax/markdown.ts';

const LEFT_EMPTY = '_No response_';
/** None of them permits anything or names a command: under "Reproduce", a bug report has steps for a person. */
const FIELDS: LabelName[] = ['dependencies', 'priority', 'risk', 'paths', 'epic', 'approve'];
/** A bug report lists its libraries under the same heading. */
const NAMES_AN_ISSUE = /#\d|^\W*[A-Z][A-Z\d]*-\d/;

/** The body with the fields that a story has written as its labels, and without those that were left empty. */
export function withFieldsAsLabels(body: string): string {
  const markdown = parseMarkdown(body);
  const lines = markdown.lines.map(({ text }) => [text]);
  for (const [index, { text, line, first, last }] of markdown.headings.entries()) {
    const end = Math.min(last, (markdown.headings[index + 1]?.line.number ?? Infinity) - 1);
    const values = between(markdown, first, end).filter(({ indent }) => indent !== Infinity);
    const written = asLabel(
      text.replace(/:$/, ''),
      values.map((value) => value.text),
    );
    if (!written) continue;
    lines.fill([], line.number - 1, values.at(-1)?.number);
    lines[line.number - 1] = written;
  }
  return lines.flat().join('\n');
}

function asLabel(heading: string, values: string[]): string[] | undefined {
  const [first] = values;
  if (first === undefined) return undefined;
  if (values.length === 1 && first.trim() === LEFT_EMPTY) return [];
  const name = labelNamed(heading);
  const isList = values.some((value) => BULLET.test(value));
  const isField =
    name !== undefined &&
    FIELDS.includes(name) &&
    (name === 'dependencies'
      ? values.every((value) => NAMES_AN_ISSUE.test(value))
      : isList || values.length === 1);
  if (name !== 'criteria' && !isField) return undefined;
  const label = `- **${name === 'criteria' ? 'Acceptance criteria' : name}:**`;
  return [label, ...values.map((value) => (isList ? `  ${value}` : `  - ${value.trim()}`))];
}
