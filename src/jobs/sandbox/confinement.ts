// The sandbox around one job, as its runner keeps it.
import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Denial, describeDenial } from '../../domain/sandbox.ts';
import { digest } from '../../system/files.ts';
import type { Job, JobEnding } from '../job.ts';
import { mask } from '../mask.ts';
import { rulesWithRegistries } from './addresses.ts';
import type { Backend, Launch, SandboxFate } from './backend.ts';
import { Bubblewrap } from './bubblewrap.ts';
import { cleanUpAfterCommand, recordCleanUp } from './clean-up.ts';
import { denialsIn, variableDenialsIn } from './denials.ts';
import { readGitSettings } from './git-settings.ts';
import { privateFolder } from './layout.ts';
import { type LoginCopy, syncLogin } from './logins.ts';
import { makePrivateFolders, placeOf, writeCopies } from './private-files.ts';
import { JobProxy } from './proxy.ts';
import { Seatbelt } from './seatbelt.ts';
import type { SandboxPlan } from './types.ts';
import { userProxiesIn, withProxySetting, withProxyVariables } from './user-proxy.ts';

const LOGIN_POLL_MS = 250;
const MOST_DENIALS = 20;

export class Confinement {
  readonly backend: Backend;
  private readonly proxy: JobProxy;
  private readonly denials = new Set<string>();
  private readonly ended = new AbortController();
  private opening: Promise<unknown> | undefined;
  private syncing: Promise<void> | undefined;

  constructor(
    private readonly job: Job,
    private readonly plan: SandboxPlan,
  ) {
    const { tools, copies } = plan;
    this.proxy = new JobProxy(
      rulesWithRegistries(plan),
      userProxiesIn(job.env, Object.values(copies)),
      (denial) => this.note(denial),
    );
    this.backend =
      tools.kind === 'seatbelt'
        ? new Seatbelt(job, plan, this.proxy)
        : new Bubblewrap(job, plan, tools, this.proxy);
  }

  /** Gives the command line that runs the job's own inside. */
  async open(): Promise<Launch> {
    const { job, plan } = this;
    const folder = privateFolder(job.folder);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const parts = [this.backend.listen(), this.prepareFiles()] as const;
    this.opening = Promise.allSettled(parts);
    const [port] = await Promise.all(parts);
    this.ended.signal.throwIfAborted();
    const copies = Object.entries(plan.copies).map(
      ([file, text]) => [file, withProxySetting(text, port)] as const,
    );
    const mounts = [...plan.mounts, ...writeCopies(plan.mounts, Object.fromEntries(copies), folder)];
    const given = Object.entries(job.env).filter(([name]) => !plan.withheld.includes(name));
    return this.backend.launch(
      { argv: job.argv, env: withProxyVariables(Object.fromEntries(given), port) },
      mounts,
    );
  }

  fateOf(ending: JobEnding): SandboxFate {
    return ending.kind === 'cannot-start' ? 'unstarted' : this.backend.fateOf(ending);
  }

  /** Waits until it writes nothing more, so that its folder can go. It may still be opening. */
  async close(): Promise<void> {
    this.ended.abort();
    await this.opening;
    await Promise.all([this.syncing, this.backend.close()]);
  }

  /** For when the command has ended, with the end of its output. Gives a line for each thing that it was refused. */
  async finish(output: string, hasFailed: boolean): Promise<string[]> {
    const { job, plan } = this;
    // What the command has left running does not keep the registries.
    this.proxy.restrictTo(plan.network);
    await this.close();
    await cleanUpAfterCommand(job.folder);
    for (const denial of [...denialsIn(output, plan), ...(hasFailed ? variableDenialsIn(output, plan) : [])])
      this.note(denial);
    return [...this.denials];
  }

  private async prepareFiles(): Promise<void> {
    const { job, plan } = this;
    // The backend's own process starts meanwhile.
    await sleep(0);
    makePrivateFolders(plan.mounts);
    const logins = plan.logins.flatMap((original): LoginCopy[] => {
      const copy = placeOf(plan.mounts, original);
      return copy
        ? [{ original, copy, agreed: path.join(privateFolder(job.folder), `login-${digest(original)}`) }]
        : [];
    });
    const repositories = plan.repositories.map(readGitSettings);
    await recordCleanUp(job.folder, { logins, repositories, results: plan.results });
    for (const login of logins) await syncLogin(login);
    if (logins.length > 0) this.syncing = this.keepInSync(logins);
  }

  private async keepInSync(logins: LoginCopy[]): Promise<void> {
    while (await sleep(LOGIN_POLL_MS, true, { signal: this.ended.signal }).catch(() => false))
      // A folder that was deleted stays deleted.
      if (existsSync(privateFolder(this.job.folder)))
        for (const login of logins) await syncLogin(login).catch(() => undefined);
  }

  private note(denial: Denial): void {
    const line = mask(describeDenial(denial), this.job.secrets);
    if (this.denials.has(line) || this.denials.size === MOST_DENIALS) return;
    this.denials.add(line);
    try {
      appendFileSync(this.plan.denialLog, `${line}\n`);
    } catch {
      // A server that set-up has started outlives the step, whose folder may be cleaned away.
    }
  }
}
