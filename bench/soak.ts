// npm run soak -- [--stories 100] [--kills 200] [--seed 1] [--sandbox]
import { parseArgs } from 'node:util';
import { soak } from './soak/soak.ts';

const { values } = parseArgs({
  options: {
    stories: { type: 'string', default: '100' },
    kills: { type: 'string', default: '200' },
    seed: { type: 'string', default: '1' },
    sandbox: { type: 'boolean', default: false },
  },
});
const plan = { stories: Number(values.stories), kills: Number(values.kills), seed: Number(values.seed) };
if (!Object.values(plan).every((value) => Number.isInteger(value) && value > 0)) {
  console.error('--stories, --kills and --seed take whole numbers above 0.');
  process.exit(2);
}

const began = Date.now();
const { kills, faults, resumed, asks, failedCommands } = await soak(
  { ...plan, isConfined: values.sandbox },
  console.error,
);
const listed = (items: unknown[]) => `${items.length}${items.length > 0 ? ` (${items.join(', ')})` : ''}`;
const victims = Object.entries(kills).map(([victim, times]) => `${victim} ${times}`);
console.log(`Seed ${plan.seed}${values.sandbox ? ', in the sandbox' : ''}: ${plan.stories} stories in ${Math.round((Date.now() - began) / 1000)} s
Kills: ${plan.kills} (${victims.join(', ')})
Stories lost: ${listed(faults.lost)}
Stories landed twice: ${listed(faults.landedTwice)}
Agent calls repeated: ${listed(faults.repeated)}
Stray processes: ${listed(faults.strays)}
Calls resumed because their own runner was killed: ${resumed.length}
Asks that the kills raised: ${listed(asks)}
Commands that failed and were given again: ${listed(failedCommands)}`);
process.exit(Object.values(faults).flat().length > 0 ? 1 : 0);
