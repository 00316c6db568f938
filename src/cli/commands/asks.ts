import { settleOpenAsk, type Settling } from '../../client/asks.ts';
import type { Settlement } from '../../domain/run-view.ts';
import { print } from '../output.ts';
import { settlementText } from '../../client/report/signal-results.ts';

type AskOptions = Omit<Settling, 'verb'> & { dir: string };

export const answerCommand = (options: AskOptions): Promise<void> => settle('answer', options);
export const approveCommand = (options: AskOptions): Promise<void> => settle('approve', options);
export const rejectCommand = (options: AskOptions): Promise<void> => settle('reject', options);

async function settle(verb: Settlement, { dir, ask, text }: AskOptions): Promise<void> {
  print(settlementText(await settleOpenAsk(dir, { ask, verb, text }), verb));
}
