// `npm run record` saves what this checkout stores, as the release that package.json names. Nothing saved is replaced.
import { packageVersion } from '../../src/client/version.ts';
import { releaseHistories } from '../support/histories.ts';
import { FIVE_RUNS } from './five-runs.ts';
import { ON_A_FORGE } from './on-a-forge.ts';
import { recordHistories } from './record-histories.ts';
import { hasSample, saveSample, takeSample } from './sample.ts';

const release = { name: packageVersion() };
for (const scenario of [FIVE_RUNS, ON_A_FORGE].filter((each) => !hasSample(release, each))) {
  saveSample(release, scenario, await takeSample(scenario));
  console.log(`Recorded ${scenario.file}.`);
}
await recordHistories(release.name);
releaseHistories(release.name);
