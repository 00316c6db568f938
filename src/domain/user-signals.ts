import * as z from 'zod';
import { RUN_MODES } from './amendments.ts';

const text = z.string().max(20_000);
const sender = z.object({
  /** Who sent it, for the report. The client fills it in. */
  by: z.string().max(200).optional(),
  /** The run repeats it in its decision or its refusal, so that each sender learns what became of its own signal. */
  request: z.string().max(100).optional(),
});

const aboutAsk = sender.extend({ ask: z.string(), text: text.optional() });
const aboutStory = sender.extend({ story: z.string(), text: text.optional() });
const aboutRun = sender.nullish();

/** The signals that people send to a run, by name. */
export const SIGNALS = {
  answer: aboutAsk.extend({ text: text.trim().min(1) }),
  approve: aboutAsk,
  reject: aboutAsk,
  guide: aboutStory.extend({ text: text.trim().min(1), now: z.boolean().optional() }),
  retry: aboutStory,
  skip: aboutStory,
  revise: aboutStory.extend({ text: text.trim().min(1) }),
  takeover: aboutStory,
  handback: aboutStory,
  refresh: sender
    .extend({
      backlog: z.string().max(100).optional(),
      stories: z.array(z.string()).optional(),
      unpark: z.boolean().optional(),
      mode: z.enum(RUN_MODES).optional(),
    })
    .nullish(),
  pause: aboutRun,
  resume: aboutRun,
  stop: sender.extend({ now: z.boolean().optional() }).nullish(),
};

/** The outline of the one signal that people are not meant to send: a child's reports. */
export const reportsEnvelope = z.object({
  epoch: z.string(),
  from: z.string(),
  reports: z.array(z.object({ type: z.string() })),
});

/** Two reasons for ignoring a signal that clients act on. They are in the memo, so their words stay. */
export const RUN_IS_ENDING = 'the run is ending';
export const NO_SUCH_SIGNAL = 'there is no such signal';

export type SignalName = keyof typeof SIGNALS;
export type SignalPayload<Name extends SignalName> = z.infer<(typeof SIGNALS)[Name]>;
