// npm run simulate -- [--cases 100000] [--from 1]
import { parseArgs } from 'node:util';
import { messageOf } from '../src/domain/text.ts';
import { randomScenario } from '../test/scheduler/simulation/scenario.ts';
import { simulate } from '../test/scheduler/simulation/world.ts';

const { values } = parseArgs({
  options: { cases: { type: 'string', default: '100000' }, from: { type: 'string', default: '1' } },
});
const [cases, from] = [Number(values.cases), Number(values.from)];
if (![cases, from].every((value) => Number.isInteger(value) && value > 0)) {
  console.error('--cases and --from take whole numbers above 0.');
  process.exit(2);
}

const exitCodes: Record<string, number> = {};
const seedsByFault = new Map<string, number[]>();
for (let seed = from; seed < from + cases; seed++) {
  try {
    const code = String(simulate(randomScenario(seed)).view.exitCode);
    exitCodes[code] = (exitCodes[code] ?? 0) + 1;
  } catch (error) {
    const fault = messageOf(error).split(',', 1).join();
    seedsByFault.set(fault, [...(seedsByFault.get(fault) ?? []), seed]);
  }
}

for (const [code, runs] of Object.entries(exitCodes))
  console.log(`${runs} runs ended with exit code ${code}.`);
for (const [fault, seeds] of seedsByFault)
  console.log(`${seeds.length} failed: ${fault}. Seeds: ${seeds.slice(0, 5).join(', ')}`);
process.exit(seedsByFault.size > 0 ? 1 : 0);
