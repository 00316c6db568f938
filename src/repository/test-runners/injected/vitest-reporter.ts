import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { hideFromChildren, type TestRecorder, startRecording } from './record.ts';

interface Reporter {
  onInit?(vitest: Vitest): unknown;
}
type ReporterClass = new (options: unknown) => Reporter;
type Load = (file: string) => Promise<{ default: ReporterClass }>;
type ConfiguredReporter = string | [string, unknown] | Reporter;

interface Vitest {
  reporters: Reporter[];
  config: { root: string };
  projects?: { config: ProjectConfig }[];
  vite?: { config: ViteConfig };
  /** The same, before Vitest 3. */
  server?: { config: ViteConfig };
  state: { getFiles(): (Task & { filepath: string; projectName?: string })[] };
  runner: { import?: Load; executeId: Load };
}

interface ProjectConfig {
  isolate?: boolean;
  pool?: string;
  poolOptions?: unknown;
  poolMatchGlobs?: unknown[];
  browser?: { enabled?: boolean };
}

interface ViteConfig {
  root: string;
  mode: string;
  configFile?: string;
  test?: { root?: string; reporters?: string | Reporter | ConfiguredReporter[] };
}

interface VitestExports {
  ReportersMap?: Record<string, ReporterClass>;
  resolveConfig: (options: object) => Promise<ViteConfig>;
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
    for (const configured of await configuredReporters(vitest)) {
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
    const isolated = this.vitest?.projects?.every(({ config }) => isolatesFiles(config));
    this.vitest = undefined;
    for (const { filepath: file, projectName, result, tasks = [] } of files) {
      const record: TestRecorder = (test) =>
        this.record({ ...test, file, group: projectName || undefined, isolated });
      if (result?.errors?.length) record({ names: [], status: 'failed' });
      for (const task of tasks) recordTask(task, [], record);
    }
  }
}

function isolatesFiles({ isolate, pool, poolOptions, poolMatchGlobs, browser }: ProjectConfig): boolean {
  const sharesWorker = /"isolate":false|"single\w+":true/.test(JSON.stringify(poolOptions ?? {}));
  const isPlainPool =
    (pool === 'forks' || pool === 'threads') && !poolMatchGlobs?.length && !browser?.enabled;
  return isolate === true && isPlainPool && !sharesWorker;
}

function recordTask({ name, fails, result, tasks }: Task, suites: string[], record: TestRecorder): void {
  const names = [...suites, name];
  if (tasks) for (const task of tasks) recordTask(task, names, record);
  else if (result?.state === 'fail') record({ names, status: 'failed' });
  else record({ names, status: result?.state === 'pass' && !fails ? 'passed' : 'skipped' });
}

async function configuredReporters(vitest: Vitest): Promise<ConfiguredReporter[]> {
  let config = (vitest.vite ?? vitest.server)?.config;
  // Vitest 5 overwrites the configuration as it was written, so it is read again.
  if (config?.test === vitest.config) {
    const { resolveConfig } = await importVitest('vitest/node');
    config = await resolveConfig({
      root: config.root,
      config: config.configFile ?? false,
      mode: config.mode,
    });
  }
  const configured = [config?.test?.reporters ?? []].flat();
  if (configured.length > 0) return configured;
  return process.env.GITHUB_ACTIONS === 'true' ? ['default', 'github-actions'] : ['default'];
}

async function createReporter(configured: ConfiguredReporter, vitest: Vitest): Promise<Reporter> {
  if (typeof configured === 'string') return createReporter([configured, {}], vitest);
  if (!Array.isArray(configured)) return configured;
  const [name, options = {}] = configured;
  // Vitest 4.1 moved them.
  const builtIn =
    (await importVitest('vitest/node')).ReportersMap ?? (await importVitest('vitest/reporters')).ReportersMap;
  const source = name.startsWith('.') ? path.resolve(vitest.config.root, name) : name;
  const { runner } = vitest;
  const load = (runner.import ?? runner.executeId).bind(runner);
  const Class = builtIn?.[name] ?? (await load(name === 'html' ? '@vitest/ui/reporter' : source)).default;
  return new Class(options);
}

async function importVitest(entry: string): Promise<VitestExports> {
  const file = createRequire(realpathSync(process.argv[1] ?? '')).resolve(entry);
  return (await import(pathToFileURL(file).href)) as VitestExports;
}
