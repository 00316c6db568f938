import { execa } from 'execa';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { writeAtomically } from '../../src/system/files.ts';
import { packageFile } from '../../src/system/package-files.ts';
import { PRELUDE } from './cases/index.ts';
import { BREAK, sample, TEST_TWICE, TWICE } from './cases/javascript.ts';

const bench = (...args: string[]) =>
  execa(process.execPath, ['scripts/run-typescript.js', 'bench/speed.ts', 'history', ...args], {
    cwd: packageFile(),
    reject: false,
  });

test("the benchmark counts why a repository's own commits would have been stopped", async () => {
  const root = await mkdtemp(path.join(tmpdir(), 'tidemill-history-'));
  for (const [name, text] of Object.entries(sample.files)) await writeAtomically(path.join(root, name), text);
  const scripts = [
    'git init -q',
    `${TWICE}; ${TEST_TWICE}`,
    `${BREAK}; swap test/sum.test.js ', 7)' ', -1)'`,
    'mkdir -p .github/workflows; touch .github/workflows/ci.yml',
  ];
  const commit = 'git add -A; git -c user.name=Tester -c user.email=tester@example.com commit -qm Work';
  await execa('sh', ['-c', PRELUDE + scripts.map((script) => `${script}\n${commit}\n`).join('')], {
    cwd: root,
  });

  const { exitCode, stdout } = await bench(root);
  await rm(root, { recursive: true });
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(
    /^3 commits replayed[^]*\| base-tests \| 1 \| 0 \|\n\| protected \| 1 \| 1 \|\n\| All \| 2 \| 1 \|$/,
  );
  expect(await bench(root)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Usage:') });
});
