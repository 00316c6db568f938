import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { packageFile } from '../../src/system/package-files.ts';
import { processTable } from '../../src/system/process-table.ts';
import { prepareCli } from '../support/agent-clis.ts';
import { useProjects } from '../support/home.ts';
import { useAssistants } from '../support/mcp-client.ts';
import { startModelServer } from '../support/model-server.ts';
import { CLI, stories } from '../support/project.ts';
import { until } from '../support/until.ts';

const connect = useAssistants();
const newProject = useProjects();
const QUESTION = 'reply question "Comma or semicolon?"';

test('an assistant plans, runs, steers and reads a backlog, and the report says that it did', async () => {
  const project = newProject({
    backlog: stories(2),
    settings: { steps: ['plan', 'qa'], asks: {} },
    moves: {
      'S1 plan *': 'reply ok "Use the okapi"',
      'S1 implement 1': QUESTION,
      'S2 implement 1': 'raise busy; wait_for never',
      'S2 implement 2': 'raise guided; wait_for never',
      'S3 implement 1': 'seq 1 9000 > long.txt; as_usual',
    },
  });
  const { call, json } = await connect(project);
  expect(await json('status')).toMatchObject({ run: null, asks: [] });
  expect(await call('plan')).toContain('Planning BACKLOG.md');
  await project.ended();
  expect((await json('plans')).plans).toMatchObject([
    { story: 'S1', text: 'Use the okapi' },
    { story: 'S2' },
  ]);

  expect(await call('run')).toContain('Running BACKLOG.md');
  const ask = await until('the question', async () => (await json('status')).asks[0]);
  expect(await call('evidence', { ask: ask.id })).toContain('Comma or semicolon?');
  await project.flag('busy');
  await call('guide', { story: 'S2', text: 'Mind the yak', now: true });
  await project.flag('guided');
  expect(project.prompt('S2', 'implement', 2)).toContain('Mind the yak');
  await call('pause');
  expect((await json('status')).run.state).toBe('paused');
  expect(await call('skip', { story: 'S2' })).toContain('S2 is skipped');
  expect(await call('add', { title: 'Count', criteria: ['It counts'] })).toMatch(/Added S3.*has taken it/);
  expect((await json('backlog')).stories).toHaveLength(3);
  await call('resume');
  await project.reaches('S3', 'landed');
  expect(await call('revise', { story: 'S3', text: 'Count zebras' })).toBe('The live run revises S3.');
  await call('answer', { ask: ask.id, text: 'A semicolon' });
  await project.ended();
  expect(project.prompt('S1', 'implement', 2)).toContain('A semicolon');
  expect(project.prompt('S3', 'implement', 2)).toContain('Count zebras');
  expect(await call('report')).toMatch(/the assistant of .*answer/);

  await call('retry', { story: 'S2' });
  await project.ended();
  expect(project.landed().sort()).toEqual(['S1', 'S2', 'S3']);
  expect(await json('stats')).toMatchObject({ runs: 3, stories: { landed: 3, revised: 1 } });
  expect(await call('logs', { story: 'S1' })).toMatch(/the last that worked on S1[^]*Built S1/);
  const first = await call('show', { story: 'S3' });
  const next = JSON.parse(/`more` with ({.*})/.exec(first)![1]);
  expect(first.length).toBeLessThan(21_000);
  expect(await call('more', next)).toMatch(/^\+\d+\n[^]*Page 2 of/);
  expect(await call('stop')).toBe('No run is live.');
});

test('bad input is refused with its remedy, and the server goes on', async () => {
  const project = newProject({ backlog: stories(1) });
  const { refused, json } = await connect(project);
  expect(await refused('show', { story: 'S1' })).toMatch(/No run yet.*\n.*`tidemill run` starts one/);
  expect(await refused('show', {})).toContain('story');
  expect(await refused('add', { title: ' ' })).toContain('title');
  expect(await refused('run', { stories: ['S9'] })).toContain('S9');
  expect(await refused('run', { watch: true })).toContain('watch');
  expect(await refused('answer', { ask: 'a-1', text: 'Yes' })).toContain('no open ask "a-1"');
  expect(await refused('evidence', { ask: 'a-1' })).toContain('no open ask "a-1"');
  expect((await json('status')).run).toBeNull();
  const elsewhere = await connect({ root: project.notes, env: project.env });
  expect(await elsewhere.refused('status')).toMatch(/git repository/);
});

test('the server ends when its input does, and prints nothing but MCP', async () => {
  const { stdout, exitCode } = await newProject({}).start('mcp');
  expect({ stdout, exitCode }).toEqual({ stdout: '', exitCode: 0 });
});

test("the checks of `accept` end with the server, and the person's branch stays as it was", async () => {
  const check = 'test ! -e mine || { echo $$ > "$NOTES/checking"; sleep 600; }';
  const project = newProject({
    backlog: stories(1),
    settings: { steps: [], checks: [check] },
    isConfined: false,
  });
  await project.run();
  project.write({ mine: 'Mine\n' });
  project.commit('Go on meanwhile');
  const { client, call } = await connect(project, '--allow-approve');
  const accepting = call('accept').catch(String);
  const pid = await project.flag('checking');
  await client.close();
  await accepting;
  await until('the check to end', () => !processTable.find(pid));
  expect(project.git('log', '-1', '--format=%s', 'main')).toBe('Go on meanwhile\n');
});

test('`run` carries on a run that was taken down while the server lived', async () => {
  const project = newProject({
    backlog: stories(1),
    settings: { steps: [], asks: {} },
    moves: { 'S1 implement 1': QUESTION },
  });
  const { call } = await connect(project);
  await call('run');
  const { id } = await project.ask();
  await project.tidemill(['down']);
  expect(await call('run')).toContain('the live run');
  await call('answer', { ask: id, text: 'A comma' });
  await project.reaches('S1', 'landed');
  expect(project.landed()).toEqual(['S1']);
});

test('inside a job it only reads, also if the host hands on none of its variables', async () => {
  const project = newProject({ backlog: stories(1), settings: { steps: [] }, isConfined: false });
  const { tools, refused, json } = await connect({
    ...project,
    env: { ...project.env, TIDEMILL_JOB: 'job' },
  });
  const needs = { title: 'x', ask: 'x', story: 'x', text: 'x' };
  const acting = (await tools()).filter(({ annotations }) => !annotations?.readOnlyHint);
  expect(acting.length).toBeGreaterThan(10);
  for (const { name, inputSchema } of acting) {
    const args = Object.fromEntries((inputSchema.required ?? []).map((field) => [field, needs[field]]));
    expect(await refused(name, args)).toContain('this is a job');
  }
  expect((await json('backlog')).stories).toHaveLength(1);

  const host = path.join(project.notes, 'host.mjs');
  const sdk = (file: string) => packageFile('node_modules/@modelcontextprotocol/client/dist', file);
  const server = { command: process.execPath, args: [CLI, 'mcp'], env: project.env };
  fs.writeFileSync(
    host,
    `import { Client } from '${sdk('index.mjs')}';
    import { StdioClientTransport } from '${sdk('stdio.mjs')}';
    const client = new Client({ name: 'agent', version: '1' });
    await client.connect(new StdioClientTransport(${JSON.stringify(server)}));
    console.log(JSON.stringify(await client.callTool({ name: 'add', arguments: { title: 'Mine' } })));
    await client.close();`,
  );
  project.script({ 'S1 implement 1': `'${process.execPath}' '${host}' > "$NOTES/result"; as_usual` });
  await project.run();
  expect(project.note('result')).toContain('this is a job');
});

test('Claude Code answers a question through it, and is offered no way to approve', async () => {
  const project = newProject({
    backlog: stories(1),
    settings: { steps: [], asks: {} },
    moves: { 'S1 implement 1': QUESTION },
  });
  await project.detach();
  const { id } = await project.ask();
  const model = await startModelServer(({ text }) => {
    // Claude Code does not wait for a server that is slow to start, but its search for tools does.
    if (!text.includes('mcp__tidemill__revise')) return { tool: 'ToolSearch', input: { query: 'tidemill' } };
    if (!text.includes('Comma or semicolon?')) return { tool: 'mcp__tidemill__status', input: {} };
    if (text.includes(`Answered ${id}`)) return { say: 'Done' };
    return { tool: 'mcp__tidemill__answer', input: { ask: id, text: 'A zebra' } };
  });
  const cli = await prepareCli('claude', model.url);
  try {
    // The pinned program is first on this PATH.
    const claude = (...args: string[]) =>
      execa('claude', args, { cwd: project.root, env: cli.env, extendEnv: false, stdin: 'ignore' });
    const home = `TIDEMILL_HOME=${project.home.state}`;
    await claude('mcp', 'add', 'tidemill', '--env', home, '--', process.execPath, CLI, 'mcp');
    await claude('--print', 'Answer what is open', '--max-turns', '20', '--allowedTools', 'mcp__tidemill');

    const { text } = model.requests.at(-1)!;
    expect(text).toContain(`Answered ${id}`);
    expect(text).not.toMatch(/tidemill__(approve|accept)/);
    await project.ended();
    expect(project.prompt('S1', 'implement', 2)).toContain('A zebra');
  } finally {
    model.close();
    await cli.remove();
  }
});
