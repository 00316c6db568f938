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
    return { reply: { ...OK, criteria: [{ met: true, evidence: 'index.js' }] } };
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
