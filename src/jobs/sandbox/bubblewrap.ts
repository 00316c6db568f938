// Confines a job on Linux.
import { openSync, readSync, statSync } from 'node:fs';
import type { AddressInfo, Socket } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { resolveLinks } from '../../system/files.ts';
import type { Job, JobEnding } from '../job.ts';
import { type Destination, listedLoopbackPorts } from './addresses.ts';
import type { Backend, Launch, SandboxFate } from './backend.ts';
import { privateFolder } from './layout.ts';
import { listeningPorts } from './listening-ports.ts';
import { mountAround } from './mounts.ts';
import { NetworkNamespace } from './network-namespace.ts';
import type { JobProxy } from './proxy.ts';
import type { Mount, SandboxPlan } from './types.ts';

const PORT_POLL_MS = 200;
const STATUS_BYTES = 4096;

export class Bubblewrap implements Backend {
  private readonly namespace: NetworkNamespace;
  private readonly forwarded = new Set<number>();
  private readonly ended = new AbortController();
  private statusFd: number | undefined;
  private watching: Promise<void> | undefined;

  constructor(
    private readonly job: Job,
    private readonly plan: SandboxPlan,
    private readonly tools: Extract<SandboxPlan['tools'], { kind: 'bubblewrap' }>,
    private readonly proxy: JobProxy,
  ) {
    this.namespace = new NetworkNamespace(tools, plan.store, {
      ...process.env,
      TIDEMILL_JOB: job.env.TIDEMILL_JOB,
    });
  }

  async listen(): Promise<number> {
    const port = await this.forward(listedLoopbackPorts(this.plan), this.servedOutside());
    if (this.job.keepsChildren) await this.namespace.offer();
    if (this.plan.sharesPorts) this.watching = this.watchPorts();
    return port;
  }

  launch({ argv, env }: Pick<Launch, 'argv' | 'env'>, mounts: Mount[]): Launch {
    // With --die-with-parent, what set-up leaves running would die with it, and nothing would get its grace period.
    const bwrap = [
      ...[this.tools.bwrap, '--unshare-user', '--unshare-pid', '--unshare-ipc', '--new-session'],
      // Without it, root cannot make a user namespace in there, as Chromium and other sandboxes do.
      ...['--cap-drop', 'ALL', ...(process.getuid?.() === 0 ? ['--cap-add', 'CAP_SETFCAP'] : [])],
      ...mountOptions(mounts),
      ...['--chdir', resolveLinks(this.job.cwd), '--setenv', 'TIDEMILL_PWD', this.job.cwd],
      ...['--json-status-fd', '3', '--'],
    ];
    // The shell tells a missing program from a sandbox that did not start.
    const shell = ['/bin/sh', '-c', 'export PWD="$TIDEMILL_PWD"; unset TIDEMILL_PWD; exec "$@"', 'sh'];
    this.statusFd = openSync(path.join(privateFolder(this.job.folder), 'status'), 'w+');
    return {
      argv: [...this.namespace.entry, ...bwrap, ...shell, ...argv],
      env: { ...env, TMPDIR: '/tmp', ...(env.TMP && { TMP: '/tmp' }), ...(env.TEMP && { TEMP: '/tmp' }) },
      cwd: '/',
      descriptors: [this.statusFd],
    };
  }

  fateOf({ kind }: JobEnding): SandboxFate {
    if (kind === 'exited') return this.readStatus().includes('"exit-code"') ? 'ran' : 'unstarted';
    // bubblewrap turns the command's signal into an exit code, so this one hit bubblewrap itself.
    if (kind === 'signalled') return this.ownPids().length > 0 ? 'killed' : 'unstarted';
    return 'ran';
  }

  ownPids(): number[] {
    return (
      this.readStatus()
        .match(/(?<="child-pid": )\d+/)
        ?.map(Number) ?? []
    );
  }

  async close(): Promise<void> {
    this.ended.abort();
    await this.watching;
    await this.namespace.waitForListeners();
  }

  /** By its descriptor, since the job's folder may have been deleted. */
  private readStatus(): string {
    if (this.statusFd === undefined) return '';
    const buffer = Buffer.alloc(STATUS_BYTES);
    return buffer.toString('utf8', 0, readSync(this.statusFd, buffer, 0, STATUS_BYTES, 0));
  }

  /** Makes ports of this machine appear on the worktree's loopback, and gives the port of the proxy there. */
  private async forward(listed: Destination[], granted: Destination[]): Promise<number> {
    const forwards = [...listed, ...granted].flatMap((to) => {
      const hosts = to.host.startsWith('127.') && to.host !== '127.0.0.1' ? [to.host] : ['127.0.0.1', '::1'];
      const serve = (client: Socket): void => this.proxy.forward(client, to, granted.includes(to));
      return hosts.map((host) => ({ address: { host, port: to.port }, to, serve }));
    });
    const servers = await this.namespace.listen([
      ...forwards,
      { address: { host: '127.0.0.1', port: 0 }, serve: (client) => this.proxy.serve(client) },
    ]);
    for (const [index, { to }] of forwards.entries()) {
      this.forwarded.add(to.port);
      if (servers[index] && this.isOnlyRegistry(to))
        this.ended.signal.addEventListener('abort', () => servers[index]?.close());
    }
    const own = servers[forwards.length];
    if (!own) throw new Error("The proxy found no port on the worktree's loopback.");
    return (own.address() as AddressInfo).port;
  }

  /** The worktree's next job may need that port for itself. */
  private isOnlyRegistry({ port }: Destination): boolean {
    const { registries, network } = this.plan;
    return (
      registries.some((each) => each.port === port) && !network.allowed.some((each) => each.port === port)
    );
  }

  /** Those of the worktree's ports on which a command with `sandbox: false` has started a server. */
  private servedOutside(): Destination[] {
    const listening = this.plan.sharesPorts ? listeningPorts() : undefined;
    const fresh = this.plan.ports.filter((port) => listening?.has(port) && !this.forwarded.has(port));
    return fresh.map((port) => ({ host: 'localhost', port }));
  }

  /** Such a server may begin to listen only after the job has started. */
  private async watchPorts(): Promise<void> {
    const { signal } = this.ended;
    while (await sleep(PORT_POLL_MS, true, { signal }).catch(() => false)) {
      const fresh = this.servedOutside();
      if (fresh.length > 0) await this.forward([], fresh).catch(() => undefined);
    }
  }
}

function mountOptions(mounts: Mount[]): string[] {
  const isFolder = (mount: Mount): boolean =>
    statSync(mount.path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  const optionsOf = (mount: Mount): string[] => {
    switch (mount.kind) {
      case 'read':
        return ['--ro-bind', mount.path, mount.path];
      case 'write':
        return ['--bind', mount.path, mount.path];
      case 'private':
        return ['--bind', mount.source, mount.path];
      case 'hidden':
        return isFolder(mount) ? ['--tmpfs', mount.path] : ['--ro-bind', '/dev/null', mount.path];
      case 'link':
        // Those in private folders are there already.
        return mountAround(mounts, mount.path)?.kind === 'private'
          ? []
          : ['--symlink', mount.target, mount.path];
    }
  };
  const [root, others] = [
    mounts.filter(({ path }) => path === '/'),
    mounts.filter(({ path }) => path !== '/'),
  ];
  const empty = mounts.filter((mount) => mount.kind === 'hidden' && isFolder(mount)).map(({ path }) => path);
  return [
    ...root.flatMap(optionsOf),
    ...['--dev', '/dev', '--proc', '/proc'],
    ...others.flatMap(optionsOf),
    // A write that went nowhere would pass for one that was allowed.
    ...[...empty, ...(root.length > 0 ? [] : ['/'])].flatMap((folder) => ['--remount-ro', folder]),
  ];
}
