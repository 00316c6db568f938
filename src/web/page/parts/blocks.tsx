import type { ReactNode } from 'react';
import type { Block } from '../../../client/report/blocks.ts';
import { usePaged } from './paged.tsx';
import { OutputBox, Prose } from './text.tsx';

/** A report's blocks, below the screen's own heading. */
export function Blocks({ blocks }: { blocks: Block[] }): ReactNode {
  return <div className="blocks">{blocks.map((block, index) => viewOf(block, index))}</div>;
}

export function DataTable({ head, rows }: { head: string[]; rows: string[][] }): ReactNode {
  const [shown, more] = usePaged(rows);
  return (
    <div className="card table" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {head.map((cell) => (
              <th key={cell}>{cell}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}

export function Bullets({ items }: { items: string[] }): ReactNode {
  const [shown, more] = usePaged(items);
  return (
    <>
      <ul className="bullets">
        {shown.map((item, index) => (
          <li key={index}>
            <Prose text={item} />
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}

function viewOf(block: Block, key: number): ReactNode {
  switch (block.kind) {
    case 'heading':
      return block.level === 3 ? <h3 key={key}>{block.text}</h3> : <h2 key={key}>{block.text}</h2>;
    case 'paragraph':
      return <Prose key={key} text={block.text} />;
    case 'list':
      return <Bullets key={key} items={block.items} />;
    case 'table':
      return <DataTable key={key} head={block.head} rows={block.rows} />;
    case 'code':
      return <OutputBox key={key} text={block.text} />;
  }
}
