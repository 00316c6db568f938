import { type ReactNode, useState } from 'react';
import type { ListedStory, ShownAsk } from '../../../client/review/types.ts';
import { ActionButton, useSending } from '../actions/action-button.tsx';
import { approveForm, rejectForm } from '../actions/forms.ts';
import { Bullets } from '../parts/blocks.tsx';
import { OutputBox, Prose } from '../parts/text.tsx';
import { offlineData } from '../source.ts';
import { StoryLink } from './review-list.tsx';

/** To approve these lets work past a safeguard, or spends money. */
const ASKS_FIRST: ShownAsk['kind'][] = ['gate', 'verdict', 'findings', 'budget', 'provider'];

export function AskCard({ ask, story }: { ask: ShownAsk; story?: ListedStory }): ReactNode {
  const { id, kind, text, evidence, expiresAt } = ask;
  return (
    <article className="card ask stack" aria-label={`Ask ${id}`}>
      <div className="row">
        <span className="badge asking">{kind}</span>
        {story && <StoryLink story={story} />}
        <span className="grow" />
        {expiresAt && <span className="muted small">Expires {new Date(expiresAt).toLocaleString()}</span>}
      </div>
      <Prose className="question" text={text} />
      {evidence && (
        <details open={kind === 'plan' || ASKS_FIRST.includes(kind)}>
          <summary>What this is about</summary>
          <OutputBox text={evidence} />
        </details>
      )}
      {offlineData ? ask.options && <Bullets items={ask.options} /> : <Choices ask={ask} />}
    </article>
  );
}

function Choices({ ask }: { ask: ShownAsk }): ReactNode {
  const { id, kind, choices, options = [], recommended } = ask;
  const [words, setWords] = useState('');
  const [send, isPending] = useSending();
  const offered = [...new Set([...options, ...(recommended ? [recommended] : [])])];
  const remark = words.trim() || undefined;
  const approval = ASKS_FIRST.includes(kind)
    ? { form: approveForm(ask, remark) }
    : { action: { verb: 'approve', ask: id, text: remark } as const };
  return (
    <>
      {offered.length > 0 && choices.answer && (
        <div className="row">
          {offered.map((text) => (
            <ActionButton key={text} className="option" action={{ verb: 'answer', ask: id, text }}>
              {text} {text === recommended && <span className="badge landed">recommended</span>}
            </ActionButton>
          ))}
        </div>
      )}
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          send({ verb: 'answer', ask: id, text: words });
        }}
      >
        {choices.answer && (
          <>
            <textarea
              className="grow"
              rows={1}
              required
              aria-label="Your answer"
              placeholder={offered.length > 0 ? 'Or answer in your own words' : sentence(choices.answer)}
              value={words}
              onChange={({ target }) => setWords(target.value)}
            />
            <button type="submit" className={`button ${words ? 'primary' : ''}`} aria-disabled={isPending}>
              Answer
            </button>
          </>
        )}
        {choices.approve && !recommended && (
          <ActionButton className={choices.answer ? '' : 'primary'} {...approval}>
            {kind === 'action' ? 'Mark as done' : `Approve: ${choices.approve}`}
          </ActionButton>
        )}
        {choices.reject && (
          <ActionButton form={rejectForm(ask, words)} title={sentence(choices.reject)}>
            Reject
          </ActionButton>
        )}
      </form>
    </>
  );
}

function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
