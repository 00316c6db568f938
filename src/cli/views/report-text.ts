import type { Block } from '../../client/report/blocks.ts';
import { indent } from '../../client/report/format-values.ts';
import { oneLine } from '../../domain/text.ts';
import { columns } from './columns.ts';

/** A document as plain text, for a terminal or a pager. */
export function renderText(blocks: Block[]): string {
  return blocks.map(renderBlock).join('\n\n');
}

function renderBlock(block: Block): string {
  switch (block.kind) {
    case 'heading':
      return `${'#'.repeat(block.level)} ${oneLine(block.text)}`;
    case 'paragraph':
      return indent(block.text);
    case 'list':
      return block.items.map((item) => `  - ${indent(item, '    ').trim()}`).join('\n');
    case 'table':
      return indent(columns([block.head.map((cell) => cell.toUpperCase()), ...block.rows]).join('\n'));
    case 'code':
      return indent(block.text, '    ');
  }
}
