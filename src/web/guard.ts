import { timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';

const HEADERS = {
  'Cache-Control': 'no-store',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
  'X-Frame-Options': 'DENY',
};

/** Any port will do, since a tunnel may give the page another. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

/** Turns away what another site has made a browser send, also under a name that it has pointed at this machine. */
export const ownOriginOnly: MiddlewareHandler = async (c, next) => {
  for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
  const { host = '', origin } = c.req.header();
  const isOwn = origin === `http://${host}` || (origin === undefined && c.req.method === 'GET');
  if (LOOPBACK_HOST.test(host) && isOwn) return next();
  return c.text('This page answers only itself, at the address that `tidemill ui` has printed.', 403);
};

export function isSameSecret(given: string | undefined, secret: string): boolean {
  const [a, b] = [Buffer.from(given ?? ''), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}
