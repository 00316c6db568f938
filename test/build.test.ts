import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { packageFile } from '../src/system/package-files.ts';

const read = (file: string) => readFileSync(packageFile('dist', file), 'utf8');
// What is loaded into the user's tests has no map, which keeps it out of their coverage reports.
const programs = readdirSync(packageFile('dist'), { recursive: true, encoding: 'utf8' }).filter(
  (file) => /\.c?js$/.test(file) && !file.startsWith('test-runners/'),
);

function sourcesOf(program: string): string[] {
  const inline = /sourceMappingURL=data:[^,]+,(\S+)\s*$/.exec(read(program))?.[1];
  return JSON.parse(inline ? Buffer.from(inline, 'base64').toString() : read(`${program}.map`)).sources;
}

test('every program has a source map, and every bundled package its licence notice', () => {
  const sources = programs.flatMap(sourcesOf);
  expect(sources).toContainEqual(expect.stringMatching(/src\/scheduler\/decide-next\.ts$/));
  const packages = new Set(
    sources.flatMap((file) => /.*node_modules\/((?:@[^/]+\/)?\w[^/]*)/.exec(file)?.[1] ?? []),
  );
  // One package has copied in some helpers from it, and its licence asks for no notice.
  packages.delete('tslib');
  // The maps of lucide-react name a folder of its own as if it were a package.
  packages.delete('shared');
  const notices = read('THIRD-PARTY-NOTICES.txt');
  expect(packages.size).toBeGreaterThan(50);
  expect([...packages].filter((name) => !notices.includes(`=\n${name} `))).toEqual([]);
  expect(notices).toMatch(/=\nzod \S+ \(MIT\)\n\nMIT License/);
});

test('an install that fails is told without a stack, and is made again the next time', () => {
  const clone = mkdtempSync(path.join(tmpdir(), 'tidemill-test-'));
  mkdirSync(`${clone}/src`);
  const npm = '#!/bin/sh\nmkdir -p node_modules/esbuild; echo No network; exit 1\n';
  writeFileSync(`${clone}/npm`, npm, { mode: 0o755 });
  const options = { cwd: clone, env: { PATH: `${clone}:${process.env.PATH}` }, encoding: 'utf8' } as const;
  const setUp = () => spawnSync(process.execPath, [packageFile('scripts', 'set-up.js')], options);
  const tries = [setUp(), setUp()];
  rmSync(clone, { recursive: true });
  for (const { status, stderr } of tries)
    expect([status, stderr]).toEqual([1, expect.stringMatching(/No network\nnpm failed\..*\n$/)]);
});
