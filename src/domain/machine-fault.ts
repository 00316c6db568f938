// What a step tells its workflow when it fails through no fault of the story's.
import { messageOf } from './text.ts';
import type { Usage } from './usage.ts';

/** A fault that every story on the machine meets, and whose end Tidemill can see by itself. */
export type MachineOutage =
  /** A commit that has passed fails now: at the last of these checks, or in set-up if there are none. */
  { kind: 'base-fails'; repository: string; base: string; checks: string[] } | { kind: 'repository-missing' };

/** The `details` of the activity's failure. */
export interface FaultDetails {
  outage?: MachineOutage;
  /** What its agent calls had used by then. */
  usage?: Usage;
}

export class MachineFault extends Error {
  override name = 'MachineFault';

  constructor(
    message: string,
    readonly details: FaultDetails,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function withUsage(cause: unknown, usage: Usage): MachineFault {
  return new MachineFault(
    messageOf(cause),
    { ...(cause instanceof MachineFault && cause.details), usage },
    { cause },
  );
}
