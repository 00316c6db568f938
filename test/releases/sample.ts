// All that the scenario leaves behind, with placeholders for what belongs to one machine.
import { Client, Connection } from '@temporalio/client';
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { packageFile } from '../../src/system/package-files.ts';
import { Home } from '../support/home.ts';
import { BRANCH, type Options, type Project } from '../support/project.ts';
import type { Release } from '../support/releases.ts';

export interface Scenario {
  /** The name of its sample in a release's folder. */
  file: string;
  options: Options;
  /** It may call `whileLive` once, when an agent is at work and nothing else is going on. */
  play(project: Project, whileLive: () => void): Promise<void>;
  /** Those whose output is kept, besides the ones for any scenario. */
  commands: string[];
}

export interface Sample {
  /** By path, under `home`, `repository` or the agent's `notes`. A folder is null. */
  files: Record<string, { text: string } | { base64: string } | null>;
  /** The home's files in the middle of a run, some of which are gone by its end. */
  liveFiles: Sample['files'];
  /** Each ref of the repository, with the trailers in its history. */
  refs: Record<string, string>;
  /** The files in refs/tidemill/records. */
  records: Record<string, string>;
  /** What went through Temporal, by its place, such as "activity callAgent input b" for its second argument. */
  payloads: Record<string, unknown[]>;
  /** The last memo of each run. */
  memos: Record<string, unknown>[];
  /** What commands printed afterwards, by their arguments. */
  outputs: Record<string, string>;
}

/** Logs, git's own samples, and Temporal's database, whose paths could not be replaced. */
const LEFT_OUT = /temporal\.db|(server|previous|worker)\.log$|\.git\/(hooks|logs)\b/;

const fileOf = ({ name }: Release, { file }: Scenario) =>
  packageFile('test', 'releases', name, `${file}.json.gz`);

export const hasSample = (release: Release, scenario: Scenario) => fs.existsSync(fileOf(release, scenario));

export function saveSample(release: Release, scenario: Scenario, sample: Sample) {
  const file = fileOf(release, scenario);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, gzipSync(JSON.stringify(sample), { level: 9 }), { flag: 'wx' });
}

export function loadSample(release: Release, scenario: Scenario): Sample {
  return JSON.parse(gunzipSync(fs.readFileSync(fileOf(release, scenario))).toString());
}

/** Plays the scenario with today's build, in a home of its own. */
export async function takeSample(scenario: Scenario): Promise<Sample> {
  const home = new Home();
  try {
    return await sampleOf(home.project(scenario.options), scenario);
  } finally {
    await home.remove();
  }
}

async function sampleOf(project: Project, { play, commands }: Scenario): Promise<Sample> {
  let liveFiles: Sample['files'] = {};
  await play(project, () => void (liveFiles = readFiles({ home: project.home.state })));
  const fromTemporal = await readTemporal((await project.status()).services.server.address);
  await project.tidemill(['down']);
  const sample = { files: readFiles(foldersOf(project)), liveFiles, ...readGit(project), ...fromTemporal };
  let json = JSON.stringify({ ...sample, outputs: await readOutputs(project, commands) });
  for (const [placeholder, value] of placeholdersOf(project)) json = json.replaceAll(value, placeholder);
  json = json.replaceAll(`${os.userInfo().username}@${os.hostname()}`, 'user@host');
  json = json.replaceAll(`@${os.hostname()}`, '@host');
  // As after a reboot, no recorded process can be taken for a living one.
  const boot = /boot\\":\\"([^\\]+)/.exec(json)![1]!;
  return JSON.parse(json.replaceAll(boot, 'an-earlier-boot'));
}

/** Replaces a project's repository and home with the sample's, and gives the sample with that project's paths. */
export function restoreSample(sample: Sample, project: Project): Sample {
  let json = JSON.stringify(sample);
  for (const [placeholder, value] of placeholdersOf(project)) json = json.replaceAll(placeholder, value);
  const restored: Sample = JSON.parse(json);
  const folders = foldersOf(project);
  for (const folder of Object.values(folders)) {
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder);
  }
  for (const [name, content] of Object.entries(restored.files)) {
    const [top, ...rest] = name.split('/');
    const file = path.join(folders[top], ...rest);
    if (!content) fs.mkdirSync(file, { recursive: true });
    else fs.writeFileSync(file, 'text' in content ? content.text : Buffer.from(content.base64, 'base64'));
  }
  return restored;
}

const foldersOf = ({ home, root, notes }: Project) => ({ home: home.state, repository: root, notes });

/** The two hashes are worked out here and not imported, since a user's folders keep the names that they have. */
function placeholdersOf({ home, root }: Project) {
  const hash = (text: string) => createHash('sha256').update(text).digest('hex');
  return Object.entries({
    '<<project>>': path.dirname(root),
    '<<temporary>>': home.folder,
    '<<node>>': process.execPath,
    '<<checkout>>/': `${packageFile()}/`,
    '<<repository-name>>': `repositories/${hash(root).slice(0, 8)}`,
    '<<project-name>>': `the-repo_c9e7b8d0-${hash(`${os.hostname()}\0${root}\0${BRANCH}`).slice(0, 6)}`,
  });
}

function readFiles(folders: Record<string, string>) {
  const files: Sample['files'] = {};
  for (const [top, folder] of Object.entries(folders)) {
    for (const name of fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()) {
      if (LEFT_OUT.test(name)) continue;
      const file = path.join(folder, name);
      const bytes = readUnlessGone(file);
      if (bytes === undefined) continue;
      files[`${top}/${name}`] =
        bytes && (isUtf8(bytes) ? { text: bytes.toString() } : { base64: bytes.toString('base64') });
    }
  }
  return files;
}

/** Null for a folder. A live worker may remove a file between the listing and the reading. */
function readUnlessGone(file: string) {
  try {
    return fs.statSync(file).isDirectory() ? null : fs.readFileSync(file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    return undefined;
  }
}

function readGit(project: Project) {
  const lines = (...args: string[]) =>
    project
      .git(...args)
      .trim()
      .split('\n');
  const refs = lines('for-each-ref', '--format=%(refname)');
  const records = lines('ls-tree', '-r', '--name-only', 'refs/tidemill/records');
  return {
    refs: Object.fromEntries(refs.map((ref) => [ref, project.git('log', '--format=%(trailers)', ref)])),
    records: Object.fromEntries(
      records.map((name) => [name, project.git('show', `refs/tidemill/records:${name}`)]),
    ),
  };
}

async function readTemporal(address: string) {
  const payloads: Sample['payloads'] = {};
  const memos: Sample['memos'] = [];
  const decode = ({ data }) => (data?.length ? JSON.parse(Buffer.from(data).toString()) : null);
  const keep = (place: string, value: unknown) => (payloads[place] ??= []).push(value);
  const keepAll = (place: string, list) =>
    list?.payloads?.forEach((payload, index) => keep(`${place} ${'abc'[index]}`, decode(payload)));

  const connection = await Connection.connect({ address });
  try {
    const { workflow } = new Client({ connection });
    for await (const { workflowId, runId, type } of workflow.list()) {
      const handle = workflow.getHandle(workflowId, runId);
      const { memo = {}, searchAttributes } = await handle.describe();
      if (type === 'run') memos.push(memo);
      keep(`workflow ${type} memo`, memo);
      keep(`workflow ${type} search attributes`, searchAttributes);
      const events = (await handle.fetchHistory()).events!;
      for (const event of events) {
        const started = event.workflowExecutionStartedEventAttributes;
        const signal = event.workflowExecutionSignaledEventAttributes;
        const completed = event.activityTaskCompletedEventAttributes;
        if (started) keepAll(`workflow ${type} input`, started.input);
        if (signal) keepAll(`signal ${signal.signalName}`, signal.input);
        // An update and its result have the shapes of the two signals that they stand in for.
        keepAll(
          'signal report',
          event.workflowExecutionUpdateAcceptedEventAttributes?.acceptedRequest?.input?.args,
        );
        keepAll(
          'signal instruction',
          event.workflowExecutionUpdateCompletedEventAttributes?.outcome?.success,
        );
        const { markerName, details } = event.markerRecordedEventAttributes ?? {};
        if (markerName === 'core_local_activity') {
          const name = decode(details!.data.payloads![0]).activity_type;
          keep(`local activity ${name}`, null);
          keepAll(`activity ${name} result`, details!.result);
        }
        // An ask has left the memo by the end of its run.
        const asks = event.workflowPropertiesModifiedEventAttributes?.upsertedMemo?.fields?.['asks-0'];
        if (asks) keep('memo asks', decode(asks));
        if (!completed) continue;
        const scheduled =
          events[Number(completed.scheduledEventId) - 1].activityTaskScheduledEventAttributes!;
        keepAll(`activity ${scheduled.activityType!.name} input`, scheduled.input);
        keepAll(`activity ${scheduled.activityType!.name} result`, completed.result);
      }
    }
  } finally {
    await connection.close();
  }
  return { payloads, memos };
}

async function readOutputs(project: Project, commands: string[]) {
  const print = async (command: string) => (await project.tidemill(command.split(' '))).stdout;
  const { runs } = JSON.parse(await print('report --list --json'));
  const outputs: Sample['outputs'] = {};
  for (const command of [
    ...['status', 'report --list', 'ledger --all', 'notes'].map((start) => `${start} --json`),
    ...runs.map(({ id }) => `report --run ${id} --json`),
    ...commands,
  ])
    outputs[command] = await print(command);
  return outputs;
}
