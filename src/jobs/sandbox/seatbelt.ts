// Confines a job on macOS, which has no namespaces: a profile says what it may touch, and variables lead it to its
// private folders. This has never run on macOS.
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import path from 'node:path';
import { resolveLinks } from '../../system/files.ts';
import type { Job, JobEnding } from '../job.ts';
import { listedLoopbackPorts } from './addresses.ts';
import type { Backend, Launch, SandboxFate } from './backend.ts';
import { privateFolder, temporaryFolder } from './layout.ts';
import { placeOf } from './private-files.ts';
import type { JobProxy } from './proxy.ts';
import type { Mount, SandboxPlan } from './types.ts';

/** Enough to look up users, log, and verify certificates. The keychain and the ways to start an application are not here. */
const SERVICES = [
  'com.apple.system.opendirectoryd.libinfo',
  'com.apple.system.opendirectoryd.membership',
  'com.apple.system.notification_center',
  'com.apple.bsd.dirhelper',
  'com.apple.logd',
  'com.apple.trustd.agent',
];

export class Seatbelt implements Backend {
  private readonly startedFile: string;
  private proxyPort = 0;

  constructor(
    private readonly job: Job,
    private readonly plan: SandboxPlan,
    private readonly proxy: JobProxy,
  ) {
    this.startedFile = path.join(resolveLinks(privateFolder(job.folder)), 'started');
  }

  async listen(): Promise<number> {
    const server = createServer((client) => this.proxy.serve(client)).listen(0, '127.0.0.1');
    await once(server, 'listening');
    return (this.proxyPort = (server.address() as AddressInfo).port);
  }

  launch({ argv, env }: Pick<Launch, 'argv' | 'env'>, mounts: Mount[]): Launch {
    const { network, ports, store } = this.plan;
    linkIntoPrivateFolders(mounts);
    const listed = listedLoopbackPorts(this.plan).map(({ port }) => port);
    const reachable = [this.proxyPort, ...ports, ...listed].filter(
      (port) => !network.server.some((server) => server.port === port),
    );
    const profile = path.join(privateFolder(this.job.folder), 'profile.sb');
    writeFileSync(
      profile,
      seatbeltProfile([...mounts, { kind: 'write', path: this.startedFile }], reachable),
    );
    const moved = Object.entries(env).map(([name, value]): [string, string] => [
      name,
      (/^\/[^:]*$/.test(value) && placeOf(mounts, resolveLinks(value))) || value,
    ]);
    return {
      argv: [
        '/usr/bin/sandbox-exec',
        '-f',
        profile,
        '/bin/sh',
        '-c',
        ': > "$0" && exec "$@"',
        this.startedFile,
        ...argv,
      ],
      env: { ...Object.fromEntries(moved), TMPDIR: temporaryFolder(store) },
      cwd: this.job.cwd,
      descriptors: [],
    };
  }

  fateOf({ kind }: JobEnding): SandboxFate {
    return kind === 'exited' && !existsSync(this.startedFile) ? 'unstarted' : 'ran';
  }

  ownPids(): number[] {
    return [];
  }

  close(): Promise<void> {
    return Promise.resolve();
  }
}

/** Of two rules for one path the later counts, as with mounts. */
export function seatbeltProfile(mounts: Mount[], ports: number[]): string {
  const under = (file: string): string => `(subpath ${JSON.stringify(file)})`;
  const visible = mounts.flatMap((mount) => {
    if (mount.kind === 'link') return [];
    const closed = `(deny file-read-data file-write* ${under(mount.path)})`;
    if (mount.kind === 'read') return [closed, `(allow file-read* ${under(mount.path)})`];
    return mount.kind === 'write' ? `(allow file-read* file-write* ${under(mount.path)})` : closed;
  });
  const own = mounts.flatMap((mount) => (mount.kind === 'private' ? under(resolveLinks(mount.source)) : []));
  return [
    '(version 1)',
    '(deny default)',
    '(allow process-fork process-exec sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty file-read-metadata)',
    '(allow signal process-info* (target same-sandbox))',
    `(allow mach-lookup ${SERVICES.map((name) => `(global-name "${name}")`).join(' ')})`,
    '(allow file-read* (literal "/"))',
    '(allow file-read* file-write-data file-ioctl (regex #"^/dev/(null|zero|u?random|ptmx|dtracehelper|fd/[0-9]+)$"))',
    ...visible,
    ...own.map((folder) => `(allow file-read* file-write* network-bind network-outbound ${folder})`),
    '(allow network-bind network-inbound (local ip "localhost:*"))',
    ...ports.map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`),
    '',
  ].join('\n');
}

/** What Linux would mount in a private folder is a link here. */
function linkIntoPrivateFolders(mounts: Mount[]): void {
  for (const [index, mount] of mounts.entries()) {
    const link = placeOf(mounts.slice(0, index), mount.path);
    if (!link || mount.kind === 'link' || mount.kind === 'hidden') continue;
    rmSync(link, { recursive: true, force: true });
    mkdirSync(path.dirname(link), { recursive: true });
    symlinkSync(mount.kind === 'private' ? mount.source : mount.path, link);
  }
}
