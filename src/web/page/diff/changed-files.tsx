import { ChevronDown, ChevronRight, FileDiff } from 'lucide-react';
import { memo, type ReactNode, useMemo, useState } from 'react';
import type { DiffFile, WorkReview } from '../../../client/review/types.ts';
import { count } from '../../../domain/text.ts';
import { changeKept, useKept } from '../kept-state.ts';
import { Empty } from '../parts/messages.tsx';
import { usePaged } from '../parts/paged.tsx';
import { Switch } from '../parts/switch.tsx';
import { offlineData } from '../source.ts';
import { type DiffPlace, PieceView } from './piece-view.tsx';
import { piecesOf } from './pieces.ts';

interface ChangedFilesProps {
  story: string;
  work: WorkReview;
  takesComments: boolean;
}

/** A shorter diff is drawn whole, so that the browser can search and print it. */
const LONG_DIFF_LINES = 1000;
const PIECE_LINES = 40;
const FEW_FILES = 3;

export const ChangedFiles = memo(function ChangedFiles({
  story,
  work,
  takesComments,
}: ChangedFilesProps): ReactNode {
  const { files, name, untested } = work;
  const layout = useKept('layout');
  const lines = useKept('lines');
  const [shown, more] = usePaged(files ?? []);
  if (!files) return <Empty icon={FileDiff} title="No diff" text="Its commits have been cleaned away." />;
  if (files.length === 0)
    return <Empty icon={FileDiff} title="No change" text="No work has been saved yet." />;
  const sum = (key: 'added' | 'removed'): number => files.reduce((total, file) => total + file[key], 0);
  const isLong = files.reduce((total, { hunks }) => total + hunks.split('\n').length, 0) > LONG_DIFF_LINES;
  return (
    <div className="stack">
      <div className="row apart">
        <div className="row">
          <h2>{count(files.length, 'file')} changed</h2>
          <Size added={sum('added')} removed={sum('removed')} />
          {takesComments && (
            <span className="muted small not-on-phone">Click a line's number to comment on it.</span>
          )}
        </div>
        <div className="row">
          {files.length > FEW_FILES && <FileChooser files={shown} />}
          {!offlineData && (
            <Switch
              label="Lines to show"
              shortcut="w"
              names={{ changed: 'Changes', all: 'Whole files' }}
              value={lines}
              onChange={(each) => changeKept('lines', () => each)}
            />
          )}
          <Switch
            label="Layout of the diff"
            shortcut="s"
            names={{ unified: 'Unified', split: 'Split' }}
            value={layout}
            onChange={(each) => changeKept('layout', () => each)}
          />
        </div>
      </div>
      {shown.map((file) => (
        <FileView
          key={file.path}
          place={{
            story,
            work: name,
            file,
            layout,
            takesComments,
            isLong,
            untested: untested.flatMap((each) => (each.file === file.path ? each.line : [])),
          }}
        />
      ))}
      {more}
    </div>
  );
});

function FileChooser({ files }: { files: DiffFile[] }): ReactNode {
  return (
    <select
      className="button file-chooser"
      aria-label="Go to a file"
      value=""
      onChange={({ target }) => document.querySelectorAll('.file')[Number(target.value)]?.scrollIntoView()}
    >
      <option value="" hidden>
        Go to a file
      </option>
      {files.map(({ path }, index) => (
        <option key={path} value={index}>
          {path}
        </option>
      ))}
    </select>
  );
}

function FileView({ place }: { place: DiffPlace }): ReactNode {
  const { file, layout, untested, isLong } = place;
  const { path, oldPath, status, note, hunks } = file;
  const [isOpen, setOpen] = useState(true);
  const pieces = useMemo(
    () => piecesOf(hunks, layout === 'split', isLong ? PIECE_LINES : LONG_DIFF_LINES),
    [hunks, layout, isLong],
  );
  return (
    <section className="card file" aria-label={path}>
      <h3>
        <button aria-expanded={isOpen} onClick={() => setOpen(!isOpen)} data-file>
          {isOpen ? <ChevronDown /> : <ChevronRight />}
          <span className="path">{oldPath ? `${oldPath} → ${path}` : path}</span>
          {status !== 'modified' && <span className="badge low">{status}</span>}
          {untested.length > 0 && <span className="badge medium">{untested.length} untested</span>}
          <Size {...file} />
        </button>
      </h3>
      {isOpen && (note ?? pieces.length === 0) && (
        <p className="muted padded">{note ?? 'No lines changed.'}</p>
      )}
      {isOpen && pieces.map((piece, index) => <PieceView key={index} piece={piece} place={place} />)}
    </section>
  );
}

function Size({ added, removed }: Pick<DiffFile, 'added' | 'removed'>): ReactNode {
  return (
    <span className="size">
      {added > 0 && <span className="landed">+{added}</span>}{' '}
      {removed > 0 && <span className="high">−{removed}</span>}
    </span>
  );
}
