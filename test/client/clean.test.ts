import fs from 'node:fs';
import path from 'node:path';
import { cleanCommand, type CleanOptions } from '../../src/cli/commands/clean.ts';
import { openPinned } from '../../src/delivery/open-repositories.ts';
import { writeAtomically, writeJson } from '../../src/system/files.ts';
import { finalViewFile, stepsFolder } from '../../src/system/home-layout.ts';
import { output, projectWith } from '../delivery/project.ts';
import { scratchFolder } from '../repository/git/test-repository.ts';

const run = (options: CleanOptions) => output(() => cleanCommand(options));

test('it lists first, removes only what is spent, and spares a live run', async () => {
  const tornDown = path.join(scratchFolder(), 'torn-down');
  const { box, dir, project } = await projectWith([], {}, { teardown: [`touch '${tornDown}'`] });
  const { savedWork, commits } = box.repository;
  for (const id of ['S1', 'S1', 'S2']) {
    const { commit } = await box.work({ attempt: String(box.ownRefs().length) });
    await savedWork.save(await box.story(id), box.id(), await commits.treeOf(commit), {
      ready: false,
      summary: '',
    });
  }
  await box.land('S1');

  const { worktrees } = (await openPinned(project)).repos[0]!;
  const [held, free] = [await worktrees.lease('live/held'), await worktrees.lease('live/free')];
  for (const [index, worktree] of [held, free].entries())
    await worktree.prepare(box.id(), box.id(), {
      folder: path.join(box.top, `job-${index}`),
      tries: 0,
      signal: new AbortController().signal,
    });
  await worktrees.release('live/free');
  for (const epoch of ['old', 'live'])
    await writeAtomically(path.join(stepsFolder(project, epoch), 'log'), 'text');
  await writeJson(finalViewFile(project, 'old'), { startedAt: 1, stories: [] });

  const present = () =>
    [free.path, held.path, stepsFolder(project, 'old'), stepsFolder(project, 'live')].map((each) =>
      fs.existsSync(each),
    );
  const saved = () => box.ownRefs().flatMap((ref) => /(?:work|attempts)\/(S\d)/.exec(ref)?.[1] ?? []);
  expect((await run({ dir })).text).toMatch(
    /Would remove [\d.]+ kB[^]*run old[^]*free[^]*have landed[^]*Keeping[^]*held by live\/held[^]*S2.*not landed/,
  );
  expect([present(), saved()]).toEqual([
    [true, true, true, true],
    ['S1', 'S2'],
  ]);

  await run({ dir, yes: true, unlanded: true });
  expect([present(), saved(), fs.existsSync(tornDown)]).toEqual([[false, true, false, true], ['S2'], true]);

  await writeJson(finalViewFile(project, 'live'), { startedAt: 2, stories: [] });
  await run({ dir, yes: true });
  expect(saved()).toEqual(['S2']);
  await run({ dir, yes: true, unlanded: true });
  expect([saved(), await box.states()]).toEqual([[], ['S1']]);
});
