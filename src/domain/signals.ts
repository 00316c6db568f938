import { z } from 'zod';

const text = z.string().max(20_000);
/** Who sent it, for the report. The CLI fills it in. */
const by = z.string().max(200).optional();

const aboutAsk = z.object({ ask: z.string(), text: text.optional(), by });
const aboutStory = z.object({ story: z.string(), text: text.optional(), by });
const aboutRun = z.object({ by }).nullish();

/** The signals that people send to a run, by name. */
export const SIGNALS = {
  answer: aboutAsk.extend({ text: text.trim().min(1) }),
  approve: aboutAsk,
  reject: aboutAsk,
  guide: aboutStory.extend({ text: text.trim().min(1), now: z.boolean().optional() }),
  retry: aboutStory,
  skip: aboutStory,
  pause: aboutRun,
  resume: aboutRun,
  stop: z.object({ now: z.boolean().optional(), by }).nullish(),
};

export type SignalName = keyof typeof SIGNALS;
export type SignalPayload<Name extends SignalName> = z.infer<(typeof SIGNALS)[Name]>;
