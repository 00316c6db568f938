import { oneLine } from '../../domain/text.ts';
import type { Ask, Settlement } from '../../domain/view.ts';
import { describeRun, type Link } from '../../runs/find.ts';
import { settleAsk } from '../../runs/settle.ts';
import type { Status } from '../../runs/status.ts';
import { tell } from '../output.ts';
import { prompt } from '../prompt.ts';
import { presentAsk } from '../views/asks.ts';
import { settlementText } from '../views/deliveries.ts';

/** Goes through the open asks with the person at the terminal. An empty line leaves one open. */
export async function answerInPlace(link: Link, status: Status): Promise<void> {
  for (const ask of status.view.asks) {
    tell(`\n${(await presentAsk(status, ask)).join('\n')}`);
    const verb = await chooseVerb(ask);
    if (!verb) continue;
    const text =
      verb === 'approve' ? '' : await prompt(verb === 'answer' ? 'Your answer: ' : 'Why (optional): ');
    if (text === undefined || (verb === 'answer' && !text)) continue;
    const settlement = { ask: ask.id, verb, text: text || undefined };
    tell(settlementText(await settleAsk(link.project, await describeRun(link), settlement), verb));
  }
}

async function chooseVerb({ choices }: Ask): Promise<Settlement | undefined> {
  const verbs = Object.keys(choices) as Settlement[];
  const menu = verbs.map((verb, i) => `  ${i + 1}. ${verb}: ${oneLine(choices[verb] ?? '')}`);
  tell(menu.join('\n'));
  const choice = await prompt('Which (Enter leaves it open)? ');
  return verbs.find((verb, i) => choice === verb || choice === String(i + 1));
}
