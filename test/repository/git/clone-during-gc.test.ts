import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import which from 'which';
import { TestRepository } from './test-repository.ts';

// The moment cannot be hit on purpose, so a git on PATH fails as the real one does then.
test('stories land although `git gc` took objects away while the clone was made', async () => {
  const bin = fs.mkdtempSync(path.join(tmpdir(), 'tidemill-git-'));
  const failure = `touch '${bin}/failed'; echo "fatal: failed to copy file to 'x': No such file or directory" >&2; exit 128`;
  const script = `#!/bin/sh\ncase "$*" in *' clone --bare '*) ${failure} ;; esac\nexec '${which.sync('git')}' "$@"\n`;
  fs.writeFileSync(path.join(bin, 'git'), script, { mode: 0o755 });
  const { PATH } = process.env;
  process.env.PATH = `${bin}:${PATH}`;
  try {
    const box = await TestRepository.started();
    await box.land('S1');
    expect(await box.states()).toEqual(['S1']);
    expect(fs.readdirSync(bin)).toContain('failed');
  } finally {
    process.env.PATH = PATH;
    fs.rmSync(bin, { recursive: true });
  }
});
