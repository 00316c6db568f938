import type { ReactNode } from 'react';
import { changeKept, type DraftComment } from '../kept-state.ts';
import { Prose } from '../parts/text.tsx';

interface CommentBoxProps {
  comment: DraftComment;
  isEditing: boolean;
  setEditing: (isEditing: boolean) => void;
}

/** A comment is kept as it is typed, so that scrolling away or reloading loses nothing. */
export function CommentBox({ comment, isEditing, setEditing }: CommentBoxProps): ReactNode {
  const write = (text: string): void =>
    changeKept('comments', (all) => [
      ...all.filter((each) => !isOnSameLine(each, comment)),
      ...(text ? [{ ...comment, text }] : []),
    ]);
  const close = (from: Element): void => {
    // The focus goes back to the line, from which j and k go on.
    const buttons = from.closest('tr')?.previousElementSibling?.querySelectorAll('button');
    [...(buttons ?? [])].at(comment.side === 'old' ? 0 : -1)?.focus();
    setEditing(false);
  };
  return (
    <form
      className="card line-comment"
      onSubmit={(event) => {
        event.preventDefault();
        if (isEditing) close(event.currentTarget);
        else setEditing(true);
      }}
      onKeyDown={({ key, currentTarget }) => key === 'Escape' && close(currentTarget)}
    >
      {isEditing ? (
        <textarea
          autoFocus
          rows={2}
          aria-label={`Your comment on line ${comment.line}`}
          placeholder="What should change here?"
          value={comment.text}
          onChange={({ target }) => write(target.value)}
        />
      ) : (
        <Prose text={comment.text} />
      )}
      <div className="row">
        <span className="muted small grow">Goes off with Request changes</span>
        <button
          type="button"
          className="button quiet"
          onClick={({ currentTarget }) => {
            close(currentTarget);
            write('');
          }}
        >
          Delete
        </button>
        <button type="submit" className={`button ${isEditing ? 'primary' : 'quiet'}`}>
          {isEditing ? 'Save comment' : 'Edit'}
        </button>
      </div>
    </form>
  );
}

export function isOnSameLine(a: DraftComment, b: DraftComment): boolean {
  return (['line', 'side', 'file', 'work', 'story'] as const).every((key) => a[key] === b[key]);
}
