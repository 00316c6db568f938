// The histories in test/histories: real ones, each kept because it takes a turn that no other there takes.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Client, Connection } from '@temporalio/client';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { digest } from '../../src/home/files.ts';
import { packageFile } from '../../src/home/package.ts';

const FOLDER = packageFile('test', 'histories');

export function savedHistories() {
  return fs.readdirSync(FOLDER).map((name) => ({
    name,
    ...JSON.parse(gunzipSync(fs.readFileSync(path.join(FOLDER, name))).toString()),
  }));
}

export async function saveNewHistories(address: string, namespace: string) {
  const connection = await Connection.connect({ address });
  const { workflow } = new Client({ connection, namespace });
  fs.mkdirSync(FOLDER, { recursive: true });
  const known = new Set(savedHistories().flatMap(({ history }) => turnsIn(history)));
  for await (const { workflowId, runId, type } of workflow.list()) {
    const json = historyToJSON(await workflow.getHandle(workflowId, runId).fetchHistory());
    const history = JSON.parse(json.replaceAll(`@${os.hostname()}`, '@host'));
    const fresh = turnsIn(history).filter((turn) => !known.has(turn));
    if (fresh.length === 0) continue;
    for (const turn of fresh) known.add(turn);
    const file = path.join(FOLDER, `${type}-${digest(runId, 6)}.json.gz`);
    fs.writeFileSync(file, gzipSync(JSON.stringify({ workflowId, history }), { level: 9 }));
  }
  await connection.close();
}

/** What happens in a history, such as "story: callAgent qa", and outside the run, which step follows which. */
export function turnsIn({ events }): string[] {
  const type = events[0].workflowExecutionStartedEventAttributes.workflowType.name;
  const steps = type === 'run' ? [] : events.flatMap(stepOf);
  const successions = steps.slice(1).map((step, at) => `${steps[at]} > ${step}`);
  return [...events.flatMap(happeningsOf), ...successions].map((turn) => `${type}: ${turn}`);
}

function stepOf({ activityTaskScheduledEventAttributes: activity }) {
  return activity ? [words(activity.activityType.name, valuesOf(activity.input)[1]?.role)] : [];
}

function happeningsOf(event) {
  const signal = event.workflowExecutionSignaledEventAttributes;
  const [result] = valuesOf(event.activityTaskCompletedEventAttributes?.result);
  if (!signal) return [words(event.eventType, result?.kind ?? result?.ending?.kind), ...stepOf(event)];
  const [payload] = valuesOf(signal.input);
  if (signal.signalName !== 'report') return [words(signal.signalName, payload?.type, payload?.grant?.verb)];
  return payload.reports.map(({ type, want, outcome, fault }) =>
    words('report', type, want?.kind, want?.question?.kind, outcome?.kind, fault?.kind),
  );
}

function valuesOf(list) {
  return (list?.payloads ?? []).map(({ metadata, data }) =>
    atob(metadata.encoding) === 'json/plain' ? JSON.parse(Buffer.from(data, 'base64').toString()) : undefined,
  );
}

const words = (...parts: unknown[]) => parts.filter(Boolean).join(' ');
