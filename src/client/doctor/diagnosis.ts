import type { Fault } from '../../domain/refusal.ts';
import { messageOf } from '../../domain/text.ts';
import { collecting } from '../../settings/rules/collect-faults.ts';

export type Topic =
  | 'node'
  | 'git'
  | 'temporal'
  | 'disk'
  | 'repository'
  | 'settings'
  | 'agent'
  | 'sandbox'
  | 'forge'
  | 'tracker'
  | 'backlog';

export interface Diagnosis {
  topic: Topic;
  /** What was found, for the user's own eyes. */
  summary: string;
  /** Only numbers and words that Tidemill chose, never the user's text: these go into bug reports. */
  facts: Record<string, string | number | boolean | undefined>;
  warnings: string[];
  faults: Fault[];
}

export type DiagnosisFields = Partial<Omit<Diagnosis, 'topic'>>;

/** Whatever goes wrong is a fault of this topic, and the other topics are still examined. */
export async function diagnoseTopic(
  topic: Topic,
  look: () => DiagnosisFields | Promise<DiagnosisFields>,
): Promise<Diagnosis> {
  const faults: Fault[] = [];
  const found = await collecting(faults, look).catch((error: unknown) => {
    const remedy = 'If the cause is not clear, report it with the file from `tidemill doctor --bundle`.';
    faults.push({ cause: messageOf(error), remedy });
  });
  return { topic, summary: '', facts: {}, warnings: [], faults, ...found };
}

export function severityOf({ warnings, faults }: Diagnosis): 'ok' | 'warning' | 'fault' {
  if (faults.length > 0) return 'fault';
  return warnings.length > 0 ? 'warning' : 'ok';
}
