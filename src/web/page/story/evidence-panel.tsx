// What was asked for, and why to believe that the change does it.
import { CircleCheck, CircleDashed, CircleX, Eye } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Concern, CriterionReview, StoryReview, WorkReview } from '../../../client/review/types.ts';
import { Bullets } from '../parts/blocks.tsx';
import { RenderedMarkdown } from '../parts/markdown.tsx';
import { OutputBox, Prose } from '../parts/text.tsx';

export function EvidencePanel(props: {
  concerns: Concern[];
  review: StoryReview;
  work: WorkReview;
}): ReactNode {
  const { concerns, review, work } = props;
  const { body, plan } = review;
  return (
    <div className="evidence" role="region" aria-label="Evidence" tabIndex={0}>
      <Part title="Worth a look">
        {concerns.length > 0 &&
          concerns.map(({ label, level, details }) => (
            <details key={label} className="concern" open={level === 'high'}>
              <summary>
                <span className={`badge ${level}`}>{label}</span>
              </summary>
              <Bullets items={details} />
            </details>
          ))}
      </Part>
      <Part title="You asked for">{work.request && <Prose text={work.request} />}</Part>
      <Part title="Story">{body.trim() && <RenderedMarkdown text={body} />}</Part>
      <Part title="Criteria">
        {work.criteria.length > 0 &&
          work.criteria.map((criterion, index) => <CriterionRow key={index} {...criterion} />)}
      </Part>
      <Part title="Tests">{work.testRemarks.length > 0 && <Bullets items={work.testRemarks} />}</Part>
      <Part title="Plan">
        {plan && (
          <>
            <RenderedMarkdown text={plan.summary} />
            {plan.paths.length > 0 && <p className="muted small">Paths: {plan.paths.join(', ')}</p>}
          </>
        )}
      </Part>
      <Part title="The agent's account">{work.summary && <RenderedMarkdown text={work.summary} />}</Part>
    </div>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  if (!children) return null;
  return (
    <section>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

function CriterionRow({ text, met, shown, evidence, runs }: CriterionReview): ReactNode {
  const { Icon, tone, words } = verdictOf({ met, shown });
  return (
    <div className="criterion">
      <Icon className={tone} />
      <div>
        <Prose text={text} />
        <Prose className="muted small" text={[words, evidence].filter(Boolean).join(' ')} />
        {runs.map(({ command, output, verdict, onBase }, index) => (
          <div key={index} className="probe">
            <code>$ {command}</code>
            <OutputBox text={output} />
            <p className="muted small">
              {verdict} with the change{onBase && `, ${onBase} without it`}
            </p>
          </div>
        ))}
      </div>
    </div>
  );
}

function verdictOf({ met, shown }: Pick<CriterionReview, 'met' | 'shown'>): {
  Icon: typeof Eye;
  tone: string;
  words: string;
} {
  if (met === null) return { Icon: CircleDashed, tone: 'low', words: 'Not judged.' };
  if (!met) return { Icon: CircleX, tone: 'high', words: 'Not met.' };
  return shown === 'ran'
    ? { Icon: CircleCheck, tone: 'landed', words: 'Run.' }
    : { Icon: Eye, tone: 'medium', words: 'Only read.' };
}
