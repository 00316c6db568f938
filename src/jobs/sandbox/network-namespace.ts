// A worktree's own loopback. It lasts for as long as a runner holds it open, as that of a set-up command does for the
// servers that the command has left running. The worktree's later jobs then join it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, rmSync } from 'node:fs';
import type { Server, Socket } from 'node:net';
import path from 'node:path';
import { listFolder, readJson, writeJson } from '../../system/files.ts';
import { isAlive, ownIdentity, type ProcessIdentity } from '../../system/process-identity.ts';
import type { Destination } from './addresses.ts';
import type { ListenerMessage } from './listener-process.ts';
import type { SandboxPlan } from './types.ts';

type Tools = Extract<SandboxPlan['tools'], { kind: 'bubblewrap' }>;

/** File descriptors of a runner. Only the user namespace that owns a network namespace may enter it. */
interface Descriptors {
  user: number;
  net: number;
}

interface Offer extends Descriptors {
  runner: ProcessIdentity;
}

export interface LoopbackService {
  address: Destination;
  serve: (client: Socket) => void;
}

const START_MS = 60_000;
const LAST_WORDS_MS = 1000;

export class NetworkNamespace {
  private held: Descriptors | undefined;
  private readonly listeners: Promise<unknown>[] = [];
  private readonly offers: string;

  constructor(
    private readonly tools: Tools,
    store: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    this.offers = path.join(store, 'loopback');
  }

  /** The command that runs a program in it. */
  get entry(): string[] {
    if (!this.held) throw new Error('The network namespace has not been opened.');
    const [user, net] = [this.held.user, this.held.net].map((fd) => `/proc/${process.pid}/fd/${fd}`);
    return [this.tools.nsenter, `--user=${user ?? ''}`, `--net=${net ?? ''}`, '--preserve-credentials', '--'];
  }

  /** Gives a server in the namespace for each address that is free there. The first call joins or creates it. */
  async listen(services: LoopbackService[]): Promise<(Server | undefined)[]> {
    this.held ??= await this.findOffer();
    const creation = [this.tools.bwrap, '--unshare-user', '--unshare-net', '--dev-bind', '/', '/'];
    const [program = '', ...args] = this.held
      ? this.entry
      : [...creation, '--cap-add', 'CAP_NET_ADMIN', '--'];
    const listener = spawn(
      program,
      [
        ...args,
        process.execPath,
        this.tools.listener,
        JSON.stringify(services.map(({ address }) => address)),
      ],
      {
        cwd: '/',
        env: this.env,
        stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
        timeout: START_MS,
      },
    );
    this.listeners.push(once(listener, 'exit').catch(() => undefined));
    const servers: (Server | undefined)[] = [];
    let complaint = '';
    listener.stderr?.setEncoding('utf8').on('data', (text: string) => (complaint += text));
    const pid = await new Promise<number>((resolve, reject) => {
      listener.on('message', (message: ListenerMessage, server) => {
        if ('pid' in message) return resolve(message.pid);
        // It accepts from now on, and a running job may connect before the other servers have come.
        servers[message.index] = (server as Server).on('connection', (client) =>
          services[message.index]?.serve(client),
        );
      });
      listener.on('error', reject);
      const fail = (): void => reject(new Error(complaint.trim() || `${program} ended without a word.`));
      listener.on('close', fail);
      // A bubblewrap that is killed can leave a child that waits for it for ever, and holds the pipes open.
      listener.on('exit', () => setTimeout(fail, LAST_WORDS_MS).unref());
    });
    this.held ??= { user: openSync(`/proc/${pid}/ns/user`, 'r'), net: openSync(`/proc/${pid}/ns/net`, 'r') };
    listener.disconnect();
    return servers;
  }

  /** Waits until no process of its own is left, which would pass for one that the job has started. */
  async waitForListeners(): Promise<void> {
    await Promise.all(this.listeners);
  }

  /** Lets later jobs of the worktree join it, for as long as this runner lives. */
  async offer(): Promise<void> {
    if (!this.held) return;
    const offer: Offer = { ...this.held, runner: ownIdentity() };
    await writeJson(path.join(this.offers, `${process.pid}.json`), offer);
  }

  private async findOffer(): Promise<Descriptors | undefined> {
    for (const name of (await listFolder(this.offers)).filter((each) => each.endsWith('.json'))) {
      const offer = await readJson<Offer>(path.join(this.offers, name));
      const held = offer && reopen(offer);
      if (held) return held;
      rmSync(path.join(this.offers, name), { force: true });
    }
    return undefined;
  }
}

function reopen({ runner, user, net }: Offer): Descriptors | undefined {
  const open = (fd: number): number => openSync(`/proc/${runner.pid}/fd/${fd}`, 'r');
  try {
    return isAlive(runner) ? { user: open(user), net: open(net) } : undefined;
  } catch {
    // It has just exited.
    return undefined;
  }
}
