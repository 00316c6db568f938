/** Something that the user must put right, with where it is and how. */
export interface Fault {
  cause: string;
  remedy?: string;
  file?: string;
  line?: number;
}

/** Bad usage, settings, backlog or environment. The CLI prints every fault, with no stack, and exits 2. */
export class Refusal extends Error {
  readonly faults: Fault[];

  constructor(...faults: Fault[]) {
    super(faults.map(describeFault).join('\n'));
    this.name = 'Refusal';
    this.faults = faults;
  }
}

export function describeFault({ cause, remedy, file, line }: Fault): string {
  const place = [file, line].filter((part) => part !== undefined).join(':');
  return `${place && `${place}: `}${cause}${remedy ? `\n  ${remedy}` : ''}`;
}

export function nothingToRevise(story: string, branch: string): Refusal {
  return new Refusal({
    cause: `No story ${story} has landed on ${branch}.`,
    remedy:
      '`tidemill status` shows what has. `tidemill guide` and `tidemill retry` advise a story that has not.',
  });
}
