// The other ways in which people write stages, panels, hooks and sweeps.
import { loadSettings } from '../support/settings.ts';
import { folderWith } from './test-checkout.ts';

const load = (text: string) =>
  loadSettings(folderWith({ 'tidemill.yaml': `agent: claude\nchecks: x\n${text}` }));

test.each([
  ['stages: { docs: { kind: writing, prompt: p } }', 'stages: [{ name: docs, kind: write, prompt: p }]'],
  ['roles: { qa: { panel: codex, confirm: pi } }', 'roles: { qa: { panel: [codex], confirm: pi } }'],
  ['hooks: { run-end: { run: x, timeout: 10m } }', 'hooks: { run-end: [x] }'],
  ['sweep: true', 'sweep: run'],
  ['sweep: false', ''],
])('%s', async (written, usual) => {
  expect(await load(written)).toEqual(await load(usual));
});

test.each([
  ['stages:\n  docs:\n    kind: write\n    promt: p', /yaml:6: Unknown key "promt" in stages\.docs/],
  ['stages:\n  - name: docs\n    kind: write', /stages\[0\]\.prompt is missing/],
  ['stages: { qa: { kind: judge, prompt: p } }', /yaml:3: .*already called "qa"/],
  ['hooks: { after-landing: x }', /Did you mean "after-land"/],
])('%j is refused', async (written, message) => {
  await expect(load(written)).rejects.toThrow(message);
});
