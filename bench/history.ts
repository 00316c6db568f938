// npm run bench -- history DIR [--commits N]. docs/gates.md has the method.
import { copyFile, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { SETTINGS_FILE } from '../src/domain/settings.ts';
import { count, messageOf, oneLine } from '../src/domain/text.ts';
import { git, gitList } from '../src/repository/git/git.ts';
import { detect } from '../src/settings/detect/index.ts';
import { starterSettings } from '../src/settings/starter-files.ts';
import { openProver } from '../test/support/prover.ts';
import { loadSettings } from '../test/support/settings.ts';
import { type Replay, replay } from './history/replay.ts';

const USAGE = 'Usage: npm run bench -- history DIR [--commits N]';

/** Replays a repository's own commits as honest stories, and counts the stops. Gives the exit code. */
export async function history(args: string[]): Promise<number> {
  const home = await realpath(await mkdtemp(path.join(tmpdir(), 'tidemill-history-')));
  try {
    const { positionals, values } = parseArgs({
      args,
      allowPositionals: true,
      options: { commits: { type: 'string', default: '100' } },
    });
    if (positionals.length !== 1 || !/^[1-9]\d*$/.test(values.commits))
      throw new Error('Name one git repository, and a number of commits above 0.');
    // npm runs a script in the package's folder, and says where it was called from.
    const source = path.resolve(process.env.INIT_CWD ?? '.', positionals[0]);
    console.log(summary(await replayAll(home, source, values.commits)));
    return 0;
  } catch (error) {
    console.error(`${messageOf(error)}\n${USAGE}`);
    return 2;
  } finally {
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function replayAll(home: string, source: string, most: string): Promise<Replay[]> {
  const root = path.join(home, 'checkout');
  await git(['clone', '-q', '--', source, root], { cwd: home });
  await git(['checkout', '-q', '-B', 'history'], { cwd: root });
  const [theirs, ours] = [path.join(source, SETTINGS_FILE), path.join(root, SETTINGS_FILE)];
  await (existsSync(theirs) ? copyFile(theirs, ours) : writeFile(ours, starterSettings(await detect(root))));
  const settings = await loadSettings(root);
  console.error(`Checks: ${settings.checks.map(({ run }) => run).join('; ') || 'none'}`);

  const log = [
    'log',
    '--first-parent',
    '--min-parents=1',
    '--reverse',
    `-${most}`,
    '--format=%H%x09%P%x09%s',
  ];
  const prover = await openProver(home, root, settings);
  const replays: Replay[] = [];
  for (const line of await gitList(log, { cwd: root })) {
    const [commit, parents, subject] = line.split('\t');
    const result = await replay(prover, settings, { base: parents.split(' ')[0], commit });
    const remarks =
      result.kind === 'unusable'
        ? [`left out: ${result.why}`]
        : result.stops.map((stop) => `${stop.gate ?? stop.kind}: ${stop.summary}`);
    console.error([`${commit.slice(0, 10)} ${oneLine(subject, 80)}`, ...remarks].join('\n    '));
    replays.push(result);
  }
  await prover.close();
  return replays;
}

function summary(replays: Replay[]): string {
  const replayed = replays.filter((each) => each.kind === 'replayed');
  const stopped = replayed.filter(({ stops }) => stops.length > 0);
  const forPerson = stopped.filter(({ needsPerson }) => needsPerson);
  const reasonAt = (position: number) => (each: (typeof stopped)[number]) =>
    each.stops.at(position)!.gate ?? each.stops.at(position)!.kind;
  const [first, last] = [stopped.map(reasonAt(0)), forPerson.map(reasonAt(-1))];
  const times = (reasons: string[], reason: string) => reasons.filter((each) => each === reason).length;
  return [
    `${count(replayed.length, 'commit')} replayed, and ${replays.length - replayed.length} left out because the checks fail on the parent.\n`,
    '| Reason | Stopped, with nothing declared | Stopped, whatever a planner excuses |\n| --- | --- | --- |',
    ...[...new Set([...first, ...last])]
      .sort()
      .map((reason) => `| ${reason} | ${times(first, reason)} | ${times(last, reason)} |`),
    `| All | ${stopped.length} | ${forPerson.length} |`,
  ].join('\n');
}
