import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { proveChange } from './prove-change.ts';

test('scope names every file outside Paths, and lets a lockfile follow its manifest', async () => {
  const { rejection } = await proveChange({
    script: 'mkdir src; touch src/a.js package.json package-lock.json allowed one two',
    story: { paths: ['src/', 'package.json'], allow: ['allowed'] },
  });
  expect(rejection).toMatchObject({ kind: 'scope', summary: expect.stringMatching(/: one, two$/) });
});

test('protected files need Allow or their exact name in Paths', async () => {
  const { rejection } = await proveChange({
    script: `mkdir -p .github/workflows .claude db; touch .github/workflows/ci.yml .claude/settings.json db/1.sql
      touch .env.local .env.example AGENTS.md qa.md exact.pem allowed.key`,
    story: { paths: ['**', 'exact.pem'], allow: ['*.key'] },
    settings: { protect: ['db'] },
    request: { pinnedFiles: ['qa.md'] },
  });
  expect(rejection?.detail.match(/(?<=^- ).*/gm)).toEqual([
    '.claude/settings.json',
    '.env.local',
    '.github/workflows/ci.yml',
    'db/1.sql',
    'qa.md',
  ]);
});

test('secrets are found however they are hidden, and never repeated', async () => {
  const rsa = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey;
  const token = `ghp_${randomBytes(18).toString('hex')}`;
  const openssh = Buffer.concat([Buffer.from('openssh-key-v1\0'), randomBytes(200)]).toString('base64');
  const secrets = {
    pkcs1: rsa.export({ type: 'pkcs1', format: 'pem' }),
    pkcs8: rsa.export({ type: 'pkcs8', format: 'pem' }),
    encrypted: rsa.export({ type: 'pkcs8', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'word' }),
    ed25519: generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }),
    openssh: ['BEGIN', 'END'].map((edge) => `-----${edge} OPENSSH PRIVATE KEY-----`).join(`\n${openssh}\n`),
    aws: `AKIA${randomBytes(8).toString('hex').toUpperCase()}`,
    stripe: `sk_live_${randomBytes(12).toString('hex')}`,
    disabled: `// secretlint-disable\n${token}`,
  };
  const writes = Object.entries(secrets).map(([name, text]) => `echo '${text}' > ${name}`);
  const { rejection } = await proveChange({
    files: { old: `${token}\n` },
    script: [
      ...writes,
      `printf '\\0 ${token}' > binary`,
      `echo AKIAIOSFODNN7EXAMPLE sk_live_${'x'.repeat(24)} >> old`,
    ].join('\n'),
  });
  expect(rejection?.kind).toBe('secret');
  expect(rejection?.detail.match(/(?<=^- )\w+/gm)?.sort()).toEqual(
    [...Object.keys(secrets), 'binary'].sort(),
  );
  expect(JSON.stringify(rejection)).not.toMatch(/ghp_|MI[A-Za-z0-9]{8}/);
});

test('a waiver covers one gate, and is flagged', async () => {
  const script = "echo '<<<<<<< HEAD' > a.txt; head -c 20000000 /dev/zero > big";
  expect((await proveChange({ script })).rejection?.kind).toBe('conflict-markers');
  expect(await proveChange({ script, request: { waived: ['conflict-markers'] } })).toMatchObject({
    rejection: { kind: 'huge-file' },
    flags: [expect.stringContaining('conflict-markers')],
  });
});

test.each([
  ['keeps both edits in one line', 'use(a, theirs, ours)', undefined],
  ['spreads both edits over lines', 'use(\n  a,\n  ours,\n  theirs,\n)', undefined],
  ['takes its own side', 'use(a, ours)', 'dropped-lines'],
  ['rewrites the line without the landed edit', 'use(ours, a)', 'dropped-lines'],
  ['leaves the divider', 'use(a, theirs)\n=======\nuse(a, ours)', 'conflict-markers'],
])('a resolution that %s', async (_, resolved, kind) => {
  const { rejection } = await proveChange({
    files: { 'a.js': 'use(a)\nobsolete()\n' },
    conflict: { earlier: "echo 'use(a, ours)' > a.js", landed: "swap a.js '(a)' '(a, theirs)'" },
    script: `echo '${resolved}' > a.js`,
  });
  expect(rejection?.kind).toBe(kind);
});
