import path from 'node:path';

interface Task {
  abort: AbortController;
  ended: Promise<unknown>;
}

/** The steps that this worker is taking, by folder. */
export class RunningSteps {
  private readonly tasks = new Map<string, Task>();
  private readonly closed = new Set<string>();

  get isBusy(): boolean {
    return this.tasks.size > 0;
  }

  /**
   * After a missed heartbeat, as when a laptop wakes, Temporal retries a step that is still running here.
   * The retry takes over from it, so two never work in one folder.
   */
  take<Result>(folder: string, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    if (this.isBelowClosed(folder)) throw new Error('Its workflow has ended.');
    const earlier = this.tasks.get(folder);
    earlier?.abort.abort();
    const abort = new AbortController();
    const result = Promise.resolve(earlier?.ended).then(() => work(abort.signal));
    const ended = Promise.allSettled([result]).then(() => {
      if (this.tasks.get(folder)?.abort === abort) this.tasks.delete(folder);
    });
    this.tasks.set(folder, { abort, ended });
    return result;
  }

  /** Stops the steps below this folder, waits for them, and lets no other start there. */
  async close(folder: string): Promise<void> {
    this.closed.add(folder);
    const tasks = [...this.tasks]
      .filter(([other]) => isStrictlyWithin(folder, other))
      .map(([, task]) => task);
    for (const { abort } of tasks) abort.abort();
    await Promise.all(tasks.map(({ ended }) => ended));
  }

  private isBelowClosed(folder: string): boolean {
    const parent = path.dirname(folder);
    return parent !== folder && (this.closed.has(parent) || this.isBelowClosed(parent));
  }
}

/** The task that closes a folder runs in that very folder, and must not wait for itself. */
function isStrictlyWithin(folder: string, file: string): boolean {
  return file.startsWith(`${folder}/`);
}
