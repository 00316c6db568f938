import type { Fault } from '../domain/refusal.ts';
import { messageOf } from '../domain/text.ts';
import { collecting } from '../rules/faults.ts';

export type Topic = 'node' | 'git' | 'temporal' | 'disk' | 'repository' | 'settings' | 'agent' | 'backlog';

export interface Examination {
  topic: Topic;
  /** What was found, for the user's own eyes. */
  summary: string;
  /** Only numbers and words that Tidemill chose, never the user's text: these go into bug reports. */
  facts: Record<string, string | number | boolean | undefined>;
  warnings: string[];
  faults: Fault[];
}

export type Findings = Partial<Omit<Examination, 'topic'>>;

/** Whatever goes wrong is a fault of this topic, and the other topics are still examined. */
export async function examine(topic: Topic, look: () => Findings | Promise<Findings>): Promise<Examination> {
  const faults: Fault[] = [];
  const found = await collecting(faults, look).catch((error: unknown) => {
    const remedy = 'If the cause is not clear, report it with the file from `tidemill doctor --bundle`.';
    faults.push({ cause: messageOf(error), remedy });
  });
  return { topic, summary: '', facts: {}, warnings: [], faults, ...found };
}

export function statusOf({ warnings, faults }: Examination): 'ok' | 'warning' | 'fault' {
  if (faults.length > 0) return 'fault';
  return warnings.length > 0 ? 'warning' : 'ok';
}
