import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AttemptReview } from '../../../client/review/types.ts';
import { DataTable } from '../parts/blocks.tsx';
import { Empty } from '../parts/messages.tsx';
import { OutputBox, Prose } from '../parts/text.tsx';

export function Attempts({ attempts }: { attempts: AttemptReview[] }): ReactNode {
  if (attempts.length === 0)
    return <Empty icon={History} title="No attempts" text="None is on record for this work." />;
  return attempts.map(({ summary, steps, rejection }, index) => (
    <section key={index} className="stack section">
      <div className="row">
        <h2>Attempt {index + 1}</h2>
        {rejection && <span className="badge high">turned down</span>}
      </div>
      {summary && <Prose text={summary} />}
      <DataTable
        head={['Step', 'Time', 'Cost', 'Outcome']}
        rows={steps.map(({ name, time, cost, outcome }) => [name, time, cost, outcome])}
      />
      {rejection && <OutputBox text={rejection.detail} />}
    </section>
  ));
}
