import fs from 'node:fs';
import path from 'node:path';
import { gitIn, TestRepository } from './test-repository.ts';

function spoil(box: TestRepository, name: string, content: string) {
  const file = path.join(box.repository.clone.gitDir, name);
  // The file may be a second name for one of the user's.
  fs.rmSync(file);
  fs.writeFileSync(file, content);
}

const objectFile = (id: string) => `objects/${id.slice(0, 2)}/${id.slice(2)}`;

test.each([
  ['an empty object', (box) => spoil(box, objectFile(box.id('tidemill/main^{tree}')), '')],
  ['a torn object', (box) => spoil(box, objectFile(box.id('tidemill/main^{tree}')), 'x\x01torn')],
  [
    'a lost object',
    (box) => fs.rmSync(path.join(box.repository.clone.gitDir, objectFile(box.id('tidemill/main:src')))),
  ],
  ['an empty HEAD', (box) => spoil(box, 'HEAD', '')],
  ['an empty configuration', (box) => spoil(box, 'config', '')],
  ['torn refs', (box) => spoil(box, 'packed-refs', '12ab')],
])('a clone with %s is rebuilt, and keeps what no ref holds yet', async (_, damage) => {
  const box = await TestRepository.started();
  await box.land('S1');
  const unreferenced = await box.work({ 'note.txt': 'precious\n' }, box.id('main'));
  damage(box);

  await box.start();
  await box.land('S2');
  expect(await box.states()).toEqual(['S1', 'S2']);
  const inClone = (...args: string[]) => gitIn(box.repository.clone.gitDir, ...args);
  expect(inClone('show', `${unreferenced.commit}:note.txt`)).toBe('precious');
  expect(inClone('config', 'gc.auto')).toBe('0');
  inClone('fsck', '--no-dangling');
});

test("damage that the user's repository has too is named, with the remedy", async () => {
  const box = await TestRepository.started();
  const blob = objectFile(box.id('main:README.md'));
  spoil(box, blob, 'torn');
  fs.rmSync(path.join(box.root, '.git', blob));
  fs.writeFileSync(path.join(box.root, '.git', blob), 'torn');
  await expect(box.repository.commits.readFile(box.id('main'), 'README.md')).rejects.toThrow(
    /`git fsck` in your repository/,
  );
});
