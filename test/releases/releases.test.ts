import fs from 'node:fs';
import path from 'node:path';
import { viewFromMemo } from '../../src/domain/run-memo.ts';
import { Home } from '../support/home.ts';
import type { Project } from '../support/project.ts';
import { type Release, RELEASES } from '../support/releases.ts';
import { FIVE_RUNS } from './five-runs.ts';
import { namesIn } from './names.ts';
import { ON_A_FORGE } from './on-a-forge.ts';
import { hasSample, loadSample, restoreSample, type Sample, type Scenario, takeSample } from './sample.ts';

/** Wording may change. Ids, figures, times, paths and what agents and people said may not. */
const FACTS =
  /\w*\d[\w:.]*\w|\d|[\w.-]*\/[\w./-]+|Fine by [\w-]+|All met|in the diff|Say it twice|Comma or semicolon|Which half/g;

const SAMPLES = RELEASES.flatMap((release) =>
  [FIVE_RUNS, ON_A_FORGE].flatMap((scenario) => (hasSample(release, scenario) ? { release, scenario } : [])),
);

function restore(release: Release, scenario: Scenario) {
  const home = new Home();
  const project = home.project(scenario.options);
  const sample = restoreSample(loadSample(release, scenario), project);
  project.script(scenario.options.moves);
  return { home, project, sample };
}

describe.each(SAMPLES)('the $scenario.file of release $release.name', ({ release, scenario }) => {
  let restored: ReturnType<typeof restore>;
  beforeEach(() => void (restored = restore(release, scenario)));
  afterEach(() => restored.home.remove());

  test('is shown as the release showed it', async () => {
    const { project, sample } = restored;
    expect(Object.keys(sample.outputs)).toContain('status --json');
    const held = project.git('rev-list', '--all');
    // A release also cited commits that no ref holds. Another commit, or none, stands in their place.
    const isLostCommit = (text) => /^([0-9a-f]{10}|[0-9a-f]{40})$/.test(text) && !held.includes(text);
    for (const [command, then] of Object.entries(sample.outputs)) {
      const { stdout: now } = await project.tidemill(command.split(' '));
      if (command.endsWith('--json')) {
        const kept = JSON.parse(then, (key, value) =>
          (key === 'commit' || key === 'about') && isLostCommit(value?.split(':')[0]) ? undefined : value,
        );
        expect({ [command]: JSON.parse(now) }).toMatchObject({ [command]: kept });
      } else {
        const lost = then.match(FACTS)!.filter((fact) => !now.includes(fact) && !isLostCommit(fact));
        expect({ command, lost }).toEqual({ command, lost: [] });
      }
    }
  });
});

describe.each(RELEASES)('what release $name stored', (release) => {
  let home: Home;
  let project: Project;
  let sample: Sample;
  beforeEach(() => void ({ home, project, sample } = restore(release, FIVE_RUNS)));
  afterEach(() => home.remove());

  const json = async (...args: string[]) => JSON.parse((await project.tidemill([...args, '--json'])).stdout);
  const removeLogs = () => {
    const files = fs.readdirSync(home.state, { recursive: true, encoding: 'utf8' });
    for (const folder of files.filter((file) => /runs\/[^/]+\/steps$/.test(file)))
      fs.rmSync(path.join(home.state, folder), { recursive: true });
  };

  test('is shown on the review page, with diffs from the landed commits once the logs are gone', async () => {
    const shown = async () => {
      await project.tidemill(['report', '--html', path.join(project.notes, 'page.html')]);
      const { overview, stories } = JSON.parse(
        /<script id="snapshot".*?>(.*)<\/script>/.exec(project.note('page.html')!)![1],
      );
      const { works } = stories.find(({ review }) => review.id === 'S1').review;
      return {
        concerns: overview.stories.find(({ id }) => id === 'S1').concerns.map(({ label }) => label),
        files: works[0].files.map((file) => file.path),
      };
    };
    const before = await shown();
    expect(before.files).toContain('src/S1.txt');
    expect(before.concerns).not.toContain('No evidence');
    removeLogs();
    expect(await shown()).toEqual({
      concerns: ['No evidence'],
      files: expect.arrayContaining(['src/S1.txt']),
    });
  });

  test('is counted by stats', async () => {
    const stats = await json('stats');
    expect(stats).toMatchObject({ runs: 5, stories: { landed: 5, parked: 1, reverted: 1 } });
    expect(stats.rejections).toContainEqual({ kind: 'check', name: 'test ! -e broken', count: 1 });
    const missing = release === RELEASES[0] ? [expect.stringContaining('Waits for people are missing')] : [];
    expect(stats.notMeasured).toEqual(missing);
  });

  test('is still counted by stats if the release has removed the logs', async () => {
    removeLogs();
    const stats = await json('stats');
    expect(stats).toMatchObject({ runs: 5, stories: { landed: 5, parked: 1, reverted: 1 }, agents: [] });
    expect(stats.notMeasured).toContainEqual(expect.stringContaining('whose logs were removed'));
  });

  test("has memos that read as their runs' receipts", () => {
    const receipts = Object.entries(sample.files)
      .filter(([file]) => file.endsWith('/receipt.json'))
      .map(([, content]) => JSON.parse((content as { text: string }).text));
    expect(sample.memos).toHaveLength(receipts.length);
    for (const view of sample.memos.map(viewFromMemo))
      expect(view).toMatchObject(receipts.find(({ epoch }) => epoch === view!.epoch));
  });

  test('is taken up by the next run, and accepted', async () => {
    const earlier = project.calls().length;
    const [action] = (await project.status()).asks;
    expect(action).toMatchObject({ kind: 'action', story: 'S1', text: 'Create a key' });
    await project.tidemill(['approve', action.id]);
    const { stories, asks } = await project.run(1);

    const states = Object.fromEntries(stories.map(({ id, state }) => [id, state]));
    expect(states).toMatchObject({ S1: 'landed', S2: 'landed', S3: 'skipped', S4: 'landed' });
    expect(asks).toEqual([]);
    expect(project.landedFile('half.txt')).toBe('half\n');
    // The order is not inferred again, and nothing that has landed is built again.
    const called = project
      .calls()
      .slice(earlier)
      .map((call) => call.split(' ')[0]);
    expect(new Set(called)).toEqual(new Set(['S2', 'S4', '1', 'earlier']));
    // Only these two landed in runs that had no review.
    const [reviewed] = project.prompt('earlier', 'review')!.split('## What a person has decided');
    expect(reviewed.match(/(?<=^### )[\w-]+/gm)).toEqual(['G1', 'D1']);
    expect(project.prompt('S2', 'implement', 4)).toContain('Stream the zebras');
    expect(project.prompt('S4', 'implement', 2)).toContain('Tabs, not spaces');
    expect(await json('ledger', '--all')).toMatchObject(JSON.parse(sample.outputs['ledger --all --json']));

    await project.tidemill(['accept']);
    const files = project.git('ls-tree', '--name-only', 'main:src').trim().split('\n');
    expect(files).toEqual(['D1.txt', 'G1.txt', 'S1.txt', 'S2.txt', 'S4.txt']);
  });
});

test("today's code stores five runs under every name that a release used", async () => {
  const today = namesIn(await takeSample(FIVE_RUNS));
  // A history does not hold the input of what has become a local activity.
  const isLocal = (name: string) => today.has(`local ${/^activity \w+(?= input)/.exec(name)?.[0]}`);
  for (const release of RELEASES) {
    const released = [...namesIn(loadSample(release, FIVE_RUNS))];
    expect(released.length).toBeGreaterThan(1000);
    expect({ release, lost: released.filter((name) => !today.has(name) && !isLocal(name)) }).toEqual({
      release,
      lost: [],
    });
  }
}, 900_000);

test("today's code keeps a day on a forge under every lasting name that a release used", async () => {
  const today = namesIn(await takeSample(ON_A_FORGE));
  // Which steps a pull request takes depends on how quick the forge is.
  const isLasting = (name: string) => /^(record |refs\/|home\/(?!.*\/(runs|worktrees|errands)\/))/.test(name);
  for (const release of RELEASES.slice(1)) {
    const released = [...namesIn(loadSample(release, ON_A_FORGE))].filter(isLasting);
    expect(released).toEqual(expect.arrayContaining(['record pull-requests.json', 'record revisions.json']));
    expect({ release, lost: released.filter((name) => !today.has(name)) }).toEqual({ release, lost: [] });
  }
}, 900_000);
