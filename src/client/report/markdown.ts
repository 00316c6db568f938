import { escapeMarkdown, fenced, oneLine, withoutControls } from '../../domain/text.ts';
import type { Block } from './blocks.ts';
import { detailBlocks, overviewBlocks, type Report } from './report.ts';

export function reportMarkdown(report: Report): string {
  return renderMarkdown([...overviewBlocks(report), ...detailBlocks(report)]);
}

export function renderMarkdown(blocks: Block[]): string {
  return blocks.map(renderBlock).join('\n\n');
}

function renderBlock(block: Block): string {
  switch (block.kind) {
    case 'heading':
      return `${'#'.repeat(block.level)} ${inline(block.text)}`;
    case 'paragraph':
      return leading(block.text);
    case 'list':
      return block.items.map((item) => `- ${leading(item)}`).join('\n');
    case 'table':
      return [row(block.head), `|${' --- |'.repeat(block.head.length)}`, ...block.rows.map(row)].join('\n');
    case 'code':
      return fenced(withoutControls(block.text));
  }
}

function row(cells: string[]): string {
  return `| ${cells.map(inline).join(' | ')} |`;
}

function inline(text: string): string {
  return escapeMarkdown(oneLine(text, Infinity));
}

/** Text at the start of a line, where it could otherwise open a list or a rule. */
function leading(text: string): string {
  return inline(text).replace(/^(\d+(?=[.)](?: |$))|(?=[-+]))/, '$1\\');
}
