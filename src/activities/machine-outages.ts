import type { MachineOutage } from '../domain/machine-fault.ts';
import { failureOnBase } from '../gates/blame.ts';
import { withMutex } from '../system/mutex.ts';
import type { StepContext } from './step.ts';

interface OutageQuery {
  outage: MachineOutage;
  /** Many stories wait for one outage, so what another has found within this time is taken as still true. */
  withinMs: number;
}

const lastSeen = new Map<string, number>();

export async function isOutageOver(step: StepContext, { outage, withinMs }: OutageQuery): Promise<boolean> {
  if (outage.kind === 'repository-missing') return step.run.isInPlace();
  const repo = await step.run.repository(outage.repository);
  const key = `outage ${repo.folder} ${JSON.stringify(outage)}`;
  const look = async (): Promise<boolean> => {
    if (Date.now() - (lastSeen.get(key) ?? 0) < withinMs) return false;
    const { checks, waveChecks } = repo.settings;
    const runner = step.in(repo).runner('story', outage.base, [...checks, ...waveChecks]);
    if (!(await failureOnBase(runner, 'base', outage.checks))) {
      lastSeen.delete(key);
      return true;
    }
    lastSeen.set(key, Date.now());
    return false;
  };
  return withMutex(key, look, step.signal);
}
