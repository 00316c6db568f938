import * as z from 'zod';

/** A piece of shell that CI runs on every change, and that must pass there. */
export interface CiStep {
  file: string;
  job: string;
  /** Where it starts, from the repository's root. */
  folder: string;
  script: string;
  /** The variables that are set for this step alone. */
  env: Record<string, string>;
  /** Whether its job is given a secret, which the step may or may not need. */
  amidSecrets: boolean;
}

export type StepOfJob = Omit<CiStep, 'file'>;

// A definition is not ours to complain about, so a part of an unknown shape counts as absent.

export const lenientText = z.string().optional().catch(undefined);
export const lenientVariables = z.record(z.string(), z.coerce.string()).catch({});

export function lenientList<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .unknown()
    .optional()
    .transform((value) => [value].flat(Infinity).flatMap((each) => item.safeParse(each).data ?? []));
}

export function lenientEntries<Item>(item: z.ZodType<Item>): z.ZodType<[string, Item][]> {
  return z
    .record(z.string(), item.optional().catch(undefined))
    .catch({})
    .transform((record) =>
      Object.entries(record).flatMap(([name, value]): [string, Item][] => (value ? [[name, value]] : [])),
    );
}
