// The real histories in test/histories, which has a folder for each release.
import { Client, Connection, type WorkflowHandle } from '@temporalio/client';
import { historyToJSON } from '@temporalio/common/proto-utils';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { digest } from '../../src/system/files.ts';
import { packageFile } from '../../src/system/package-files.ts';

const FOLDER = packageFile('test', 'histories');

/** Named like "62eec09/run-priorities.json.gz". */
export function savedHistories() {
  return fs
    .readdirSync(FOLDER, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.json.gz'))
    .sort()
    .map((name) => ({
      name,
      ...JSON.parse(gunzipSync(fs.readFileSync(path.join(FOLDER, name))).toString()),
    }));
}

/** Saves each history that takes a turn which no saved one takes. */
export async function saveNewHistories(address: string, namespace: string) {
  const connection = await Connection.connect({ address });
  const { workflow } = new Client({ connection, namespace });
  const known = new Set(savedHistories().flatMap(({ history }) => turnsIn(history)));
  for await (const { workflowId, runId, type } of workflow.list()) {
    const history = await fetchHistory(workflow.getHandle(workflowId, runId));
    const fresh = turnsIn(history).filter((turn) => !known.has(turn));
    if (fresh.length === 0) continue;
    for (const turn of fresh) known.add(turn);
    saveHistory(`unreleased/${type}-${digest(runId, 6)}`, workflowId, history);
  }
  await connection.close();
}

/** Moves those that were saved since the last release into this one's folder. */
export function releaseHistories(release: string) {
  for (const { name } of savedHistories().filter(({ name }) => name.startsWith('unreleased/')))
    fs.renameSync(path.join(FOLDER, name), path.join(FOLDER, release, path.basename(name)));
}

/** As JSON, without this machine's name and without these paths. A replay compares neither. */
export async function fetchHistory(handle: WorkflowHandle, standIns: Record<string, string> = {}) {
  const pairs = Object.entries({
    ...standIns,
    [packageFile('dist')]: '/tidemill/dist',
    [fs.realpathSync(packageFile('node_modules'))]: '/tidemill/node_modules',
    [`@${os.hostname()}`]: '@host',
  });
  const scrub = (text: string) => pairs.reduce((left, [from, to]) => left.replaceAll(from, to), text);
  return JSON.parse(scrub(historyToJSON(await handle.fetchHistory())), (_, value) => {
    if (!value?.data || value.metadata?.encoding !== btoa('json/plain')) return value;
    const json = scrub(Buffer.from(value.data, 'base64').toString());
    return { ...value, data: Buffer.from(json).toString('base64') };
  });
}

/** Never replaces a history, since runs like it may be live. */
export function saveHistory(name: string, workflowId: string, history: object) {
  const file = path.join(FOLDER, `${name}.json.gz`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, gzipSync(JSON.stringify({ workflowId, history }), { level: 9 }), { flag: 'wx' });
}

/** What happens in a history, such as "story: callAgent qa", and outside the run, which step follows which. */
export function turnsIn({ events }): string[] {
  const type = events[0].workflowExecutionStartedEventAttributes.workflowType.name;
  const steps = type === 'run' ? [] : events.flatMap(stepOf);
  const successions = steps.slice(1).map((step, at) => `${steps[at]} > ${step}`);
  return [...events.flatMap(happeningsOf), ...successions].map((turn) => `${type}: ${turn}`);
}

function stepOf({ activityTaskScheduledEventAttributes: activity, markerRecordedEventAttributes: marker }) {
  if (marker?.markerName === 'core_local_activity') return [valuesOf(marker.details.data)[0].activity_type];
  return activity ? [words(activity.activityType.name, valuesOf(activity.input)[1]?.role)] : [];
}

function happeningsOf(event) {
  const signal = event.workflowExecutionSignaledEventAttributes;
  const [result] = valuesOf(event.activityTaskCompletedEventAttributes?.result);
  const update = event.workflowExecutionUpdateAcceptedEventAttributes?.acceptedRequest.input;
  if (update) return reportsIn(valuesOf(update.args)[0]).map((report) => `update ${report}`);
  if (!signal) return [words(event.eventType, result?.kind ?? result?.ending?.kind), ...stepOf(event)];
  const [payload] = valuesOf(signal.input);
  if (signal.signalName !== 'report') return [words(signal.signalName, payload?.type, payload?.grant?.verb)];
  return reportsIn(payload);
}

function reportsIn({ reports }) {
  return reports.map(({ type, want, outcome, fault }) =>
    words('report', type, want?.kind, want?.question?.kind, outcome?.kind, fault?.kind),
  );
}

export function valuesOf(list) {
  return (list?.payloads ?? []).map(({ metadata, data }) =>
    atob(metadata.encoding) === 'json/plain' ? JSON.parse(Buffer.from(data, 'base64').toString()) : undefined,
  );
}

const words = (...parts: unknown[]) => parts.filter(Boolean).join(' ');
