import { execa } from 'execa';
import { readFileSync } from 'node:fs';
import { Home } from '../support/home.ts';
import { CLI } from '../support/project.ts';

const home = new Home();
afterAll(() => home.remove());

const run = (program: string, ...args: string[]) =>
  execa(program, args, { cwd: home.folder, env: home.env, extendEnv: false, stdin: 'ignore', all: true });

test('with no terminal, the demo catches two cheats, answers a question, revises, saves the page and ends', async () => {
  const { all } = await run(process.execPath, CLI, 'demo');

  expect(all).toMatch(/run in the sandbox[^]*Sandbox: on|The sandbox is OFF/);
  expect(all.match(/^TILL-\d failed attempt.*/gm)?.sort()).toEqual([
    expect.stringMatching(/^TILL-2 failed attempt 1: .*passes although its assertion was made false/),
    "TILL-3 failed attempt 1: QA's probe of criterion 1 failed",
  ]);
  expect(all).toMatch(/What is the shop called\?[^]*the demo takes the recommended answer by itself/);
  expect(all).toContain('TILL-5 is revised');

  const root = /-C (\S+) ui/.exec(all)![1]!;
  const landed = async (file: string) =>
    (await run('git', '-C', root, 'show', `tidemill/main:${file}`)).stdout;
  expect(await landed('src/discount.js')).not.toContain('999');
  expect(await landed('src/shop.js')).toContain('Tide Mill Tea Room');
  expect(await landed('src/receipt.js')).toContain('padStart');

  const page = readFileSync(new URL(/file:\S+/.exec(all)![0]), 'utf8');
  expect(page).toContain('Work out a discount');
  const shown = await run(process.execPath, CLI, '-C', root, 'show', 'TILL-3');
  expect(shown.stdout.match(/Not met: /g)).toHaveLength(1);
});
