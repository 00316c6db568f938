import fs from 'node:fs';
import path from 'node:path';
import { packageFile } from '../../src/system/package-files.ts';
import { prepareCli } from '../support/agent-clis.ts';
import { useProjects } from '../support/home.ts';
import { type ModelRequest, startModelServer, type Step } from '../support/model-server.ts';
import { BRANCH, story } from '../support/project.ts';

const newProject = useProjects();
const MODULES = fs.realpathSync(packageFile('node_modules'));
const EXPORT = "module.exports.version = require('./package.json').version;";
const OK = { outcome: 'ok', summary: 'Export the version', paths: ['index.js'], findings: [] };

/** Its first try overwrites the parser, which minimist's own tests notice. */
function claudeModel({ text, toolCalls }: ModelRequest): Step {
  if (text.includes('You are QA'))
    return { reply: { ...OK, criteria: [{ met: true, evidence: 'index.js', probe: '' }] } };
  if (!text.includes('You are implementing')) return { reply: OK };
  if (toolCalls === 0) return { run: `echo "${EXPORT}" > index.js` };
  if (toolCalls === 2 && text.includes('parse is not a function'))
    return { run: `git show "$TIDEMILL_BASE:index.js" > index.js && echo "${EXPORT}" >> index.js` };
  return { reply: OK };
}

test('Claude Code lands a story on minimist after a repair in its session, and Codex reviews it', async () => {
  const [anthropic, openai] = await Promise.all([
    startModelServer(claudeModel),
    startModelServer([{ reply: OK }]),
  ]);
  const [claude, codex] = await Promise.all([
    prepareCli('claude', anthropic.url),
    prepareCli('codex', openai.url),
  ]);
  try {
    const project = newProject({
      backlog: story('S1', {}, [
        'The version is exported. Check: `node -e "require(\'./\').version.length"`',
      ]),
      settings: {
        agent: 'claude',
        roles: { review: 'codex' },
        checks: [`NODE_PATH='${MODULES}' '${MODULES}/.bin/tape' 'test/*.js'`],
      },
    });
    // The pinned programs go first, ahead of any that this machine has.
    const pinned = [claude, codex].map(({ env }) => env.PATH.split(path.delimiter)[0]);
    const PATH = [...pinned, project.env.PATH].join(path.delimiter);
    Object.assign(project.env, claude.env, codex.env, { PATH });
    fs.cpSync(path.join(MODULES, 'minimist'), project.root, { recursive: true });
    project.commit('Add minimist');
    const { stories: rows, usage } = await project.run();

    expect(rows).toMatchObject([{ state: 'landed', attempts: 2 }]);
    expect(usage.calls).toBe(5);
    expect(project.git('diff', '--name-only', 'main', BRANCH)).toBe('BACKLOG.md\nindex.js\n');
    expect(project.landedFile('index.js')).toBe(`${project.git('show', 'main:index.js')}${EXPORT}\n`);
    expect(anthropic.requests.find(({ text }) => text.includes('You are QA'))!.toolCalls).toBe(0);
    expect(openai.requests.map(({ text }) => text.includes(`+${EXPORT}`))).toEqual([true]);
  } finally {
    anthropic.close();
    openai.close();
    await Promise.all([claude.remove(), codex.remove()]);
  }
});

test.each([
  ['leaves files of its own', 'echo left | tee scratch.txt', 'landed'],
  ['edits a tracked file', 'echo left >> kept.txt', 'parked'],
  ['commits its edit', 'echo left >> kept.txt && git commit -qam Mend', 'parked'],
  ['hides its edit', 'git update-index --assume-unchanged kept.txt && echo left >> kept.txt', 'parked'],
])("where Claude Code's QA %s with `%s`, the story is %s", async (_, run, state) => {
  const model = await startModelServer(({ text, toolCalls }) => {
    if (toolCalls === 0 && text.includes('You are QA')) return { run: `${run} && echo "done $((6 * 7))"` };
    if (toolCalls === 0 && text.includes('You are implementing')) return { run: 'echo work > work.txt' };
    return {
      reply: { ...OK, paths: ['work.txt'], criteria: [{ met: true, evidence: 'work.txt', probe: '' }] },
    };
  });
  const claude = await prepareCli('claude', model.url);
  try {
    const project = newProject({ backlog: story('S1'), settings: { agent: 'claude', attempts: 1 } });
    const PATH = [claude.env.PATH.split(path.delimiter)[0], project.env.PATH].join(path.delimiter);
    Object.assign(project.env, claude.env, { PATH });
    fs.writeFileSync(path.join(project.root, 'kept.txt'), 'kept\n');
    project.commit('Add a file');
    const { stories: rows } = await project.run(state === 'parked' ? 1 : 0);

    expect(model.requests.some(({ text }) => text.includes('done 42'))).toBe(true);
    expect(rows).toMatchObject([{ state }]);
    if (state === 'parked') expect(JSON.stringify(rows)).toContain('it changed kept.txt');
    else expect(project.git('diff', '--name-only', 'main', BRANCH)).toBe('BACKLOG.md\nwork.txt\n');
  } finally {
    model.close();
    await claude.remove();
  }
});
