import { settleOpenAsk } from '../../client/asks.ts';
import type { Status } from '../../client/runs/read-status.ts';
import type { Settlement } from '../../domain/run-view.ts';
import { tell } from '../output.ts';
import { prompt } from '../prompt.ts';
import { presentAsk } from '../views/asks.ts';
import { settlementText } from '../views/signal-results.ts';

/** Goes through the open asks with the person at the terminal. An empty line leaves one open, and Ctrl-C the rest. */
export async function answerInPlace(status: Status): Promise<void> {
  for (const ask of status.view.asks) {
    tell(`\n${(await presentAsk(status, ask)).join('\n')}`);
    const verbs = Object.keys(ask.choices) as Settlement[];
    const menu = verbs.map((verb, i) => `[${i + 1}] ${verb}`).join('  ');
    const choice = await prompt(`${menu}  [Enter] leave it open. Which? `);
    if (choice === undefined) return;
    const verb = verbs.find((name, i) => choice === name || choice === String(i + 1));
    if (!verb) continue;
    const text =
      verb === 'approve' ? '' : await prompt(verb === 'answer' ? 'Your answer: ' : 'Why (optional): ');
    if (text === undefined) return;
    if (verb === 'answer' && !text) continue;
    const settlement = { ask: ask.id, verb, text: text || undefined };
    tell(settlementText(await settleOpenAsk(status.project, settlement), verb));
  }
}
