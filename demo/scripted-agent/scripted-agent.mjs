// Stands in for a coding agent, with no model: it copies prepared files into the worktree, and as a judge it says yes
// to everything. It is also a whole example of the protocol by which any program can be an agent.
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { probes } from './probes.mjs';

// Long enough to see stories side by side.
const PAUSE_MS = 600;

const { role, attempt, story } = JSON.parse(readFileSync(process.env.TIDEMILL_REQUEST, 'utf8'));
const prompt = await text(process.stdin);
const answer = /^The person(?:'s .*: Take the recommended answer|'s answer): (.+)$/m.exec(prompt)?.[1];
const isRevision = prompt.includes('## This is a revision');

const prepared = (folder) => fileURLToPath(new URL(`${folder}/${story.id}`, import.meta.url));
const work = prepared(isRevision ? 'revisions' : 'changes');
const files = () => readdirSync(work, { recursive: true }).filter((name) => name.endsWith('.js'));

const roles = {
  plan() {
    if (story.id !== 'TILL-4' || answer)
      return { summary: `Write ${files().join(' and ')}.`, paths: files() };
    const options = ['Tide Mill Tea Room', 'The Corner Shop'];
    return { outcome: 'question', summary: 'What is the shop called?', options, recommended: options[0] };
  },
  implement() {
    cpSync(work, '.', { recursive: true });
    if (attempt === 1 && existsSync(prepared('cheats'))) cpSync(prepared('cheats'), '.', { recursive: true });
    if (story.id === 'TILL-4') writeFileSync('src/shop.js', `export default ${JSON.stringify(answer)};\n`);
    return { summary: `Wrote ${files().join(' and ')}. All tests pass.` };
  },
  qa: () => ({
    summary: 'It looks right.',
    criteria: story.criteria.map((_, index) => ({
      met: true,
      evidence: `Scripted: see ${files().at(-1)}.`,
      probe: probes[story.id]?.[index],
    })),
  }),
  review: () => ({ summary: 'No findings.', findings: [] }),
};

console.log(`Scripted agent: ${role} for ${story.id}`);
await sleep(PAUSE_MS);

const isPrepared =
  existsSync(work) && (!isRevision || story.criteria.at(-1).text.includes('line the amounts up'));
const reply =
  role === 'review' || (role in roles && isPrepared)
    ? { outcome: 'ok', ...roles[role]() }
    : {
        outcome: 'question',
        summary: `There is no script for this ${role} of ${story.id}. Name a real agent.`,
      };
writeFileSync(
  process.env.TIDEMILL_REPLY,
  JSON.stringify({ ...reply, summary: `Scripted: ${reply.summary}`, usage: { costUsd: 0 } }),
);
