import { isFile, readTextSync } from '../../system/files.ts';

const LISTENING = /^ *\d+: \w+:(\w+) \S+ 0A /gm;

/** The TCP ports on which something listens outside the sandbox. Only Linux tells. */
export function listeningPorts(): Set<number> {
  const table = ['/proc/net/tcp', '/proc/net/tcp6'].filter(isFile).map(readTextSync).join('');
  return new Set([...table.matchAll(LISTENING)].map(([, port = '']) => Number.parseInt(port, 16)));
}
