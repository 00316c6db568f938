import type { ChildProcess } from 'node:child_process';
import { Socket } from 'node:net';

/** Sets whether a child and its pipes keep this process from exiting. */
export function setKeepsAlive(child: ChildProcess, keepsAlive: boolean): void {
  const pipes = [child.stdin, child.stdout, child.stderr].filter((stream) => stream instanceof Socket);
  for (const handle of [child, ...pipes]) handle[keepsAlive ? 'ref' : 'unref']();
}
