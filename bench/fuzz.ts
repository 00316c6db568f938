// npm run fuzz -- [NAME…] [--minutes 60] [--from 1]
import fs from 'node:fs';
import { parseArgs } from 'node:util';
import { messageOf, oneLine } from '../src/domain/text.ts';
import { caseOf, FUZZERS } from '../test/fuzz/run.ts';

/** Of CPU time, for an input of at most some hundred kB. */
const SLOW_MS = 1500;
const FINDS = '.cache/fuzz';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { minutes: { type: 'string', default: '60' }, from: { type: 'string', default: '1' } },
});
const names = (positionals.length > 0 ? positionals : Object.keys(FUZZERS)) as (keyof typeof FUZZERS)[];
const [minutes, from] = [Number(values.minutes), Number(values.from)];
if (!(
  minutes > 0 &&
  Number.isInteger(from) &&
  from > 0 &&
  names.every((name) => Object.hasOwn(FUZZERS, name))
)) {
  console.error(`Choose from ${Object.keys(FUZZERS).join(', ')}. --minutes and --from take numbers above 0.`);
  process.exit(2);
}

fs.rmSync(FINDS, { recursive: true, force: true });
fs.mkdirSync(FINDS, { recursive: true });
let finds = 0;
for (const name of names) {
  const end = Date.now() + (minutes * 60_000) / names.length;
  let seed = from;
  for (; Date.now() < end; seed++) {
    const { input, check } = caseOf(name, seed);
    const before = process.cpuUsage();
    const fault = await Promise.resolve()
      .then(check)
      .then(() => undefined, messageOf);
    const ms = process.cpuUsage(before).user / 1000;
    if (fault === undefined && ms < SLOW_MS) continue;
    finds++;
    fs.writeFileSync(`${FINDS}/${name}-${seed}`, input);
    console.log(`${FINDS}/${name}-${seed}: ${oneLine(fault ?? `It takes ${Math.round(ms)} ms`, 150)}`);
  }
  console.log(`${name}: ${seed - from} inputs`);
}
process.exit(finds > 0 ? 1 : 0);
