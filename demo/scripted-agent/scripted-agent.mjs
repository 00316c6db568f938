// Stands in for a coding agent, with no model: it copies prepared files into the worktree and approves everything.
// It is also a whole example of the protocol by which any program can be an agent.
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

// Long enough to see stories side by side.
const PAUSE_MS = 600;

const { role, attempt, story } = JSON.parse(readFileSync(process.env.TIDEMILL_REQUEST, 'utf8'));
const prepared = (folder) => fileURLToPath(new URL(`${folder}/${story.id}`, import.meta.url));
const files = () =>
  readdirSync(prepared('changes'), { recursive: true }).filter((name) => name.endsWith('.js'));

const roles = {
  plan: () => ({ summary: `Write ${files().join(' and ')}.`, paths: files() }),
  implement() {
    cpSync(prepared('changes'), '.', { recursive: true });
    if (attempt > 1 && existsSync(prepared('repairs'))) {
      cpSync(prepared('repairs'), '.', { recursive: true });
      return { summary: 'Repaired what the red check showed.' };
    }
    return { summary: `Wrote ${files().join(' and ')}.` };
  },
  qa: () => ({
    summary: 'Each criterion has a test.',
    criteria: story.criteria.map(() => ({ met: true, evidence: `Scripted: see ${files().at(-1)}.` })),
  }),
  review: () => ({ summary: 'No findings.', findings: [] }),
};

await text(process.stdin);
console.log(`Scripted agent: ${role} for ${story.id}`);
await sleep(PAUSE_MS);

const isScripted = role === 'review' || (role in roles && existsSync(prepared('changes')));
const reply = isScripted
  ? { outcome: 'ok', ...roles[role]() }
  : { outcome: 'question', summary: `There is no script for ${role} of ${story.id}. Name a real agent.` };
writeFileSync(
  process.env.TIDEMILL_REPLY,
  JSON.stringify({ ...reply, summary: `Scripted: ${reply.summary}`, usage: { costUsd: 0 } }),
);
