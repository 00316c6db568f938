import { FlaskConical, Paperclip } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Artefact, CheckReview } from '../../../client/review/types.ts';
import { Empty } from '../parts/messages.tsx';
import { OutputBox } from '../parts/text.tsx';
import { artefactAddress, offlineData } from '../source.ts';

const TONES: Partial<Record<CheckReview['verdict'], string>> = { green: 'landed', flaky: 'medium' };

export function Checks({ checks }: { checks: CheckReview[] }): ReactNode {
  if (checks.length === 0)
    return <Empty icon={FlaskConical} title="No checks" text="None has run on this work." />;
  return checks.map(({ command, purpose, verdict, time, output, artefacts }, index) => (
    <article key={index} className="card padded stack">
      <div className="row">
        {/* A check with a purpose of its own may be meant to fail. */}
        <span className={`badge ${TONES[verdict] ?? (purpose ? 'low' : 'high')}`}>{verdict}</span>
        <code className="command">{command}</code>
        <span className="muted grow">{purpose}</span>
        <span className="muted small">{time}</span>
      </div>
      {output.trim() && (
        <details open={verdict !== 'green'}>
          <summary>Output</summary>
          <OutputBox text={output} />
        </details>
      )}
      {artefacts.length > 0 && (
        <div className="artefacts">
          {artefacts.map((artefact) => (
            <ArtefactLink key={artefact.id} {...artefact} />
          ))}
        </div>
      )}
    </article>
  ));
}

function ArtefactLink({ id, name, isImage }: Artefact): ReactNode {
  const address = artefactAddress(id);
  // Browsers do not open a `data:` address in a tab.
  return (
    <a href={address} target="_blank" rel="noreferrer" download={offlineData && name}>
      {isImage && address && <img src={address} alt="" loading="lazy" />}
      <span>
        <Paperclip /> {name}
      </span>
    </a>
  );
}
