import { type ChildProcess, spawn } from 'node:child_process';

/** Each keeps the machine awake for as long as the command after it runs. */
const INHIBIT =
  process.platform === 'darwin'
    ? { program: 'caffeinate', args: ['-i'] }
    : { program: 'systemd-inhibit', args: ['--what=idle:sleep', '--who=Tidemill', '--why=A run is working'] };

/** Keeps the machine from sleeping, where the system has a way to and allows it. */
export class SleepInhibitor {
  private holder: ChildProcess | undefined;

  hold(): void {
    if (this.holder) return;
    // `cat` ends with its input, and so with this process, however that ends.
    this.holder = spawn(INHIBIT.program, [...INHIBIT.args, 'cat'], { stdio: ['pipe', 'ignore', 'ignore'] });
    this.holder.on('error', () => undefined);
  }

  release(): void {
    this.holder?.stdin?.destroy();
    this.holder = undefined;
  }
}
