// `npm run record` saves a sample of each release that has none. A saved sample is never replaced.
import { Home } from '../support/home.ts';
import { buildRelease, RELEASES } from '../support/releases.ts';
import { hasSample, saveSample, takeSample } from './sample.ts';
import { SCENARIO } from './scenario.ts';

for (const release of RELEASES.filter((release) => !hasSample(release))) {
  const cli = await buildRelease(release);
  const home = new Home();
  try {
    const project = home.project(SCENARIO);
    project.cli = cli;
    saveSample(release, await takeSample(project));
    console.log(`Recorded ${release.name}.`);
  } finally {
    await home.remove();
  }
}
