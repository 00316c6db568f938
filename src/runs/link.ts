import type { Client } from '@temporalio/client';
import type { Project } from '../home/layout.ts';
import { connect } from '../services/connection.ts';
import { openHome } from '../services/home.ts';
import { ensureServer, type Server } from '../services/server.ts';
import { tendingServer } from '../services/tending.ts';

/** A project, and the server that has its runs. */
export interface Link {
  project: Project;
  server: Server;
  /** Connects on first use, since loading Temporal's client takes longer than all the rest of `status`. */
  client(): Promise<Client>;
}

const CALL_DEADLINE_MS = 15_000;

/** Starts the home's server if need be. */
export async function openLink(project: Project): Promise<Link> {
  // The client is best loaded while the server starts.
  const [server] = await Promise.all([
    openHome().then(ensureServer),
    import('../services/temporal-client.ts'),
  ]);
  return linkTo(project, server);
}

export function linkTo(project: Project, server: Server): Link {
  let client: Promise<Client> | undefined;
  return { project, server, client: () => (client ??= connect(server)) };
}

/** Bounds the calls to Temporal that `call` makes. If the home's server dies under them, they go to the next one. */
export async function promptly<T>(link: Link, call: (client: Client) => Promise<T>): Promise<T> {
  const client = await link.client();
  const answer = client.withDeadline(Date.now() + CALL_DEADLINE_MS, () => call(client));
  return link.server.pid === null ? answer : tendingServer(link.project.home, answer);
}

/** Gives undefined if the call's workflow does not exist or, for a signal, has closed. */
export async function unlessGone<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof Error && error.name === 'WorkflowNotFoundError') return undefined;
    throw error;
  }
}
