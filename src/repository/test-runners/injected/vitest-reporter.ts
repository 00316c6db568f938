import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { hideFromChildren, type Recorder, startRecording } from './record.ts';

interface Reporter {
  onInit?(vitest: Vitest): unknown;
}
type ReporterClass = new (options: unknown) => Reporter;
type Load = (file: string) => Promise<{ default: ReporterClass }>;
type ConfiguredReporter = string | [string, unknown] | Reporter;

interface Vitest {
  reporters: Reporter[];
  config: { root: string };
  vite?: ViteServer;
  /** The same, before Vitest 3. */
  server?: ViteServer;
  state: { getFiles(): (Task & { filepath: string; projectName?: string })[] };
  runner: { import?: Load; executeId: Load };
}

interface ViteServer {
  config: { test?: { reporters?: string | Reporter | ConfiguredReporter[] } };
}

interface Task {
  name: string;
  fails?: boolean;
  result?: { state: string; errors?: unknown[] };
  tasks?: Task[];
}

export default class ResultsReporter implements Reporter {
  private readonly record = startRecording();
  private vitest?: Vitest;

  async onInit(vitest: Vitest): Promise<void> {
    this.vitest = vitest;
    hideFromChildren();
    if (vitest.reporters.length > 1) return;
    // The flag that named this reporter has displaced those of the configuration.
    for (const configured of configuredReporters(vitest)) {
      const reporter = await createReporter(configured, vitest);
      vitest.reporters.push(reporter);
      await reporter.onInit?.(vitest);
    }
  }

  /** Vitest 3 calls both this and `onTestRunEnd`. Earlier and later versions know one each. */
  onFinished(): void {
    this.onTestRunEnd();
  }

  onTestRunEnd(): void {
    const files = this.vitest?.state.getFiles() ?? [];
    this.vitest = undefined;
    for (const { filepath: file, projectName, result, tasks = [] } of files) {
      const record: Recorder = (test) => this.record({ ...test, file, group: projectName || undefined });
      if (result?.errors?.length) record({ names: [], status: 'failed' });
      for (const task of tasks) recordTask(task, [], record);
    }
  }
}

function recordTask({ name, fails, result, tasks }: Task, suites: string[], record: Recorder): void {
  const names = [...suites, name];
  if (tasks) for (const task of tasks) recordTask(task, names, record);
  else if (result?.state === 'fail') record({ names, status: 'failed' });
  else record({ names, status: result?.state === 'pass' && !fails ? 'passed' : 'skipped' });
}

function configuredReporters(vitest: Vitest): ConfiguredReporter[] {
  const configured = [(vitest.vite ?? vitest.server)?.config.test?.reporters ?? []].flat();
  if (configured.length > 0) return configured;
  return process.env.GITHUB_ACTIONS === 'true' ? ['default', 'github-actions'] : ['default'];
}

async function createReporter(configured: ConfiguredReporter, vitest: Vitest): Promise<Reporter> {
  if (typeof configured === 'string') return createReporter([configured, {}], vitest);
  if (!Array.isArray(configured)) return configured;
  const [name, options = {}] = configured;
  const builtIn = createRequire(realpathSync(process.argv[1] ?? '')).resolve('vitest/reporters');
  const { ReportersMap } = (await import(pathToFileURL(builtIn).href)) as {
    ReportersMap: Record<string, ReporterClass | undefined>;
  };
  const source = name.startsWith('.') ? path.resolve(vitest.config.root, name) : name;
  const { runner } = vitest;
  const load = (runner.import ?? runner.executeId).bind(runner);
  const Class = ReportersMap[name] ?? (await load(name === 'html' ? '@vitest/ui/reporter' : source)).default;
  return new Class(options);
}
