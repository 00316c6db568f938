import { TriangleAlert } from 'lucide-react';
import { type ReactNode, startTransition, useCallback, useEffect, useMemo, useRef, useState } from 'react';
import { type ChangeData, Diff, getChangeKey, Hunk, type RenderGutter } from 'react-diff-view';
import type { DiffFile } from '../../../client/review/types.ts';
import { type DraftComment, useKept } from '../kept-state.ts';
import { colouredTokens } from './colours.ts';
import { CommentBox, isOnSameLine } from './comment-box.tsx';
import { type DiffPiece, placeOfChange } from './pieces.ts';

/** The file that a piece is of, and how it is shown. */
export interface DiffPlace {
  story: string;
  work: string;
  file: DiffFile;
  layout: 'unified' | 'split';
  takesComments: boolean;
  isLong: boolean;
  /** The numbers of the lines that were broken with no test noticing. */
  untested: number[];
}

interface PieceProps {
  piece: DiffPiece;
  place: DiffPlace;
}

const LINE_HEIGHT = 20;
const DIFF_TYPES = { added: 'add', deleted: 'delete', modified: 'modify', renamed: 'rename' } as const;

/** In a long diff, a piece that is far from the screen is only an empty box of its height. */
export function PieceView({ piece, place }: PieceProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [emptyHeight, setEmptyHeight] = useState<number | undefined>(piece.hunk.changes.length * LINE_HEIGHT);
  const { isLong } = place;
  useEffect(() => {
    if (!isLong || !box.current) return undefined;
    const observer = new IntersectionObserver(
      (entries) => {
        const last = entries.at(-1);
        startTransition(() =>
          setEmptyHeight(last?.isIntersecting ? undefined : last?.boundingClientRect.height),
        );
      },
      { rootMargin: '600px' },
    );
    observer.observe(box.current);
    return () => observer.disconnect();
  }, [isLong]);
  const height = isLong ? emptyHeight : undefined;
  return (
    <>
      {piece.header && !hasOneSide(place.file) && <div className="hunk-header one-line">{piece.header}</div>}
      <div ref={box} style={{ height }}>
        {height === undefined && <Lines piece={piece} place={place} />}
      </div>
    </>
  );
}

function Lines({ piece: { hunk }, place }: PieceProps): ReactNode {
  const { story, work, file, layout, takesComments, untested } = place;
  const tokens = useMemo(() => colouredTokens(hunk, file.path), [hunk, file.path]);
  const [editing, setEditing] = useState<ChangeData>();
  const comments = useKept('comments');

  const widgets = hunk.changes.flatMap((change): [string, ReactNode][] => {
    const blank: DraftComment = {
      story,
      work,
      file: file.path,
      ...placeOfChange(change),
      code: change.content,
      text: '',
    };
    const comment =
      comments.find((each) => isOnSameLine(each, blank)) ?? (change === editing ? blank : undefined);
    const isUntested = blank.side === 'new' && untested.includes(blank.line);
    if (!comment && !isUntested) return [];
    const widget = (
      <>
        {isUntested && (
          <p className="untested">
            <TriangleAlert /> No test noticed when line {blank.line} was broken.
          </p>
        )}
        {comment && (
          <CommentBox
            comment={comment}
            isEditing={change === editing}
            setEditing={(is) => setEditing(is ? change : undefined)}
          />
        )}
      </>
    );
    return [[getChangeKey(change), widget]];
  });

  const renderGutter = useCallback<RenderGutter>(
    ({ change, side, renderDefault }) => {
      const own = placeOfChange(change);
      if (!takesComments || own.side !== side) return renderDefault();
      const label = `Comment on ${side === 'old' ? 'removed ' : ''}line ${own.line}`;
      // Tab stops once in each piece, and j and k go from line to line.
      return (
        <button
          aria-label={label}
          tabIndex={change === hunk.changes[0] ? 0 : -1}
          onClick={() => setEditing(change)}
          data-row
        >
          {own.line}
        </button>
      );
    },
    [hunk, takesComments],
  );

  return (
    <Diff
      viewType={hasOneSide(file) ? 'split' : layout}
      diffType={DIFF_TYPES[file.status]}
      hunks={[hunk]}
      tokens={tokens}
      widgets={Object.fromEntries(widgets)}
      renderGutter={renderGutter}
      optimizeSelection
    >
      {() => <Hunk hunk={hunk} />}
    </Diff>
  );
}

/** Split, such a file has one column of numbers, and takes the whole width. */
function hasOneSide({ status }: DiffFile): boolean {
  return status === 'added' || status === 'deleted';
}
