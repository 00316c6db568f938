import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { ReviewReader } from '../client/review.ts';
import { Refusal } from '../domain/refusal.ts';
import { messageOf } from '../domain/text.ts';
import { isSameSecret, ownOriginOnly } from './guard.ts';
import { pageRoutes } from './routes.ts';

export interface ServedPage {
  url: string;
  /** Leads to `url` once. It is for a browser's command line, which other users of the machine can read. */
  singleUseUrl: () => string;
  /** Gives up the checks of an `accept`, and waits for the actions that are under way. */
  close: () => Promise<void>;
}

/** Serves the review page on loopback. Without a port, it takes any that is free. */
export async function servePage(dir: string, port = 0): Promise<ServedPage> {
  const reader = new ReviewReader(dir);
  // A folder that cannot be read is refused here, and the page then opens on what has been read.
  await reader.overview();
  const secret = newSecret();
  let ticket: string | undefined;
  const closing = new AbortController();
  const actions = new Set<Promise<unknown>>();

  // The secret is the first part of every path. A cookie would also go to this machine's other ports.
  const app = new Hono();
  app
    .use(ownOriginOnly)
    .use(async (c, next) => {
      const given = c.req.path.split('/')[1];
      const isTicket = ticket !== undefined && isSameSecret(given, ticket);
      if (isTicket) ticket = undefined;
      else if (!isSameSecret(given, secret))
        return c.text('Open the address that `tidemill ui` has printed.', 403);
      return isTicket || c.req.path === `/${secret}` ? c.redirect(`/${secret}/`) : next();
    })
    .route(`/${secret}/`, pageRoutes({ dir, reader, closing: closing.signal, actions }));

  const origin = `http://127.0.0.1:${await listen(app, port)}`;
  return {
    url: `${origin}/${secret}/`,
    singleUseUrl: () => `${origin}/${(ticket = newSecret())}`,
    close: async () => {
      closing.abort();
      await Promise.allSettled(actions);
    },
  };
}

async function listen({ fetch }: Hono, port: number): Promise<number> {
  try {
    const server = serve({ fetch, hostname: '127.0.0.1', port, overrideGlobalObjects: false });
    await once(server, 'listening');
    return (server.address() as AddressInfo).port;
  } catch (error) {
    throw new Refusal({
      cause: `The page cannot be served on port ${port}: ${messageOf(error)}`,
      remedy: 'Give --port another, or leave it out to take a free one.',
    });
  }
}

function newSecret(): string {
  return randomBytes(24).toString('base64url');
}
