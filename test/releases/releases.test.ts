import fs from 'node:fs';
import path from 'node:path';
import { viewFromMemo } from '../../src/domain/run-memo.ts';
import { Home } from '../support/home.ts';
import type { Project } from '../support/project.ts';
import { RELEASES } from '../support/releases.ts';
import { namesIn } from './names.ts';
import { loadSample, restoreSample, type Sample, takeSample } from './sample.ts';
import { SCENARIO } from './scenario.ts';

/** Wording may change. Ids, figures, times, paths and what agents and people said may not. */
const FACTS =
  /\w*\d[\w:.]*\w|\d|[\w.-]*\/[\w./-]+|Fine by [\w-]+|All met|in the diff|Say it twice|Comma or semicolon|Which half/g;

describe.each(RELEASES)('what release $name stored', (release) => {
  let home: Home;
  let project: Project;
  let sample: Sample;
  beforeEach(() => {
    home = new Home();
    project = home.project(SCENARIO);
    sample = restoreSample(loadSample(release), project);
    project.script(SCENARIO.moves);
  });
  afterEach(() => home.remove());

  const json = async (...args: string[]) => JSON.parse((await project.tidemill([...args, '--json'])).stdout);
  const removeLogs = () => {
    const files = fs.readdirSync(home.state, { recursive: true, encoding: 'utf8' });
    for (const folder of files.filter((file) => /runs\/[^/]+\/steps$/.test(file)))
      fs.rmSync(path.join(home.state, folder), { recursive: true });
  };

  test('is shown as the release showed it', async () => {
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
    expect(stats.notMeasured).toEqual([expect.stringContaining('Waits for people are missing')]);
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
    expect(project.prompt('earlier', 'review')!.match(/(?<=^### )[\w-]+/gm)).toEqual(['G1', 'D1']);
    expect(project.prompt('S2', 'implement', 4)).toContain('Stream the zebras');
    expect(project.prompt('S4', 'implement', 2)).toContain('Tabs, not spaces');
    expect(await json('ledger', '--all')).toMatchObject(JSON.parse(sample.outputs['ledger --all --json']));

    await project.tidemill(['accept']);
    const files = project.git('ls-tree', '--name-only', 'main:src').trim().split('\n');
    expect(files).toEqual(['D1.txt', 'G1.txt', 'S1.txt', 'S2.txt', 'S4.txt']);
  });
});

describe("what today's code stores in the same scenario", () => {
  let home: Home;
  let today: Set<string>;
  beforeAll(async () => {
    home = new Home();
    today = namesIn(await takeSample(home.project(SCENARIO)));
  }, 900_000);
  afterAll(() => home.remove());

  test.each(RELEASES)('has every name that release $name used', (release) => {
    const released = [...namesIn(loadSample(release))];
    expect(released.length).toBeGreaterThan(1000);
    // A history does not hold the input of what has become a local activity.
    const isLocal = (name: string) => today.has(`local ${/^activity \w+(?= input)/.exec(name)?.[0]}`);
    expect(released.filter((name) => !today.has(name) && !isLocal(name))).toEqual([]);
  });
});
