import { settleOpenAsk } from '../../client/asks.ts';
import type { Status } from '../../client/runs/read-status.ts';
import type { Settlement } from '../../domain/run-view.ts';
import { tell } from '../output.ts';
import { prompt } from '../prompt.ts';
import { presentAsk } from '../views/asks.ts';
import { settlementText } from '../../client/report/signal-results.ts';

/** Goes through the open asks with the person at the terminal. An empty line leaves one open, and Ctrl-C the rest. */
export async function answerInPlace(status: Status): Promise<void> {
  for (const ask of status.view.asks) {
    tell(`\n${(await presentAsk(status, ask)).join('\n')}`);
    const verbs = Object.keys(ask.choices) as Settlement[];
    // The options keep the numbers that they are shown with, and the verbs come after them.
    const { length: options } = ask.options ?? [];
    const menu = [
      ...(options > 0 ? [`[1${options > 1 ? `-${options}` : ''}] that option`] : []),
      ...verbs.map((verb, i) => `[${options + i + 1}] ${verb}`),
    ].join('  ');
    const choice = await prompt(`${menu}  [Enter] leave it open. Which? `);
    if (choice === undefined) return;
    const isOption = ask.options?.[Number(choice) - 1] !== undefined;
    const verb = isOption
      ? 'answer'
      : verbs.find((name, i) => choice === name || choice === String(options + i + 1));
    if (!verb) continue;
    const text = isOption ? `option ${Number(choice)}` : await wordsFor(verb);
    if (text === undefined) return;
    if (verb === 'answer' && !text) continue;
    const settlement = { ask: ask.id, verb, text: text || undefined };
    tell(settlementText(await settleOpenAsk(status.project, settlement), verb));
  }
}

function wordsFor(verb: Settlement): Promise<string | undefined> {
  if (verb === 'approve') return Promise.resolve('');
  return prompt(verb === 'answer' ? 'Your answer: ' : 'Why (optional): ');
}
