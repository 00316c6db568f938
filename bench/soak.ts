// npm run soak -- [--stories 30] [--kills 1000] [--seed 1] [--only KIND]... [--no-sandbox]
import { parseArgs } from 'node:util';
import { VICTIMS } from './soak/killer.ts';
import { soak } from './soak/soak.ts';

const { values } = parseArgs({
  options: {
    stories: { type: 'string', default: '30' },
    kills: { type: 'string', default: '1000' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string', multiple: true, default: [...VICTIMS] },
    'no-sandbox': { type: 'boolean', default: false },
  },
});
const plan = { stories: Number(values.stories), kills: Number(values.kills), seed: Number(values.seed) };
if (!Object.values(plan).every((value) => Number.isInteger(value) && value > 0)) {
  console.error('--stories, --kills and --seed take whole numbers above 0.');
  process.exit(2);
}
const victims = VICTIMS.filter((kind) => values.only.includes(kind));
if (victims.length !== new Set(values.only).size) {
  console.error(`--only takes one of these: ${VICTIMS.join(', ')}.`);
  process.exit(2);
}

const began = Date.now();
const seconds = () => Math.round((Date.now() - began) / 1000);
const isConfined = !values['no-sandbox'];
const { stories, kills, idleKills, facts, calls, errors, faults } = await soak(
  { ...plan, victims, isConfined, pollMs: 5000 },
  (line) => console.error(`${seconds()} s  ${line}`),
);
const shares = victims.map((kind) => `${kind} ${kills.filter(({ victim }) => victim === kind).length}`);
const comments = [...facts.issues, ...facts.pulls].flatMap((thread) => thread.comments);
console.log(`Seed ${plan.seed}, with the sandbox ${isConfined ? 'on' : 'off'}, in ${seconds()} s
Work: ${stories.length} stories, ${stories.filter(({ revision }) => revision).length} revisions, ${facts.pulls.length} pull requests, ${comments.length} comments
Kills: ${kills.length} (${shares.join(', ')}), of which ${idleKills} fell while there was no work
Agent calls: ${calls.total}, of which ${calls.resumed.length} resumed one whose own runner or sandbox was killed
Errors, by cause:`);
for (const [cause, times] of errors.explained) console.log(`  ${times} × ${cause}`);
for (const [name, found] of Object.entries(faults))
  console.log([`${name}: ${found.length}`, ...found].join('\n  '));
process.exit(Object.values(faults).flat().length > 0 ? 1 : 0);
