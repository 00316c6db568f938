import { type Context, Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import type { ReviewReader } from '../client/review.ts';
import { type Fault, Refusal } from '../domain/refusal.ts';
import { messageOf, oneLine } from '../domain/text.ts';
import { parseAction } from './action-schema.ts';
import { carryOut } from './actions.ts';
import { livePage, pageJson } from './document.ts';

export interface PageContext {
  dir: string;
  reader: ReviewReader;
  closing: AbortSignal;
  /** Those that are under way. */
  actions: Set<Promise<unknown>>;
}

export function pageRoutes({ dir, reader, closing, actions }: PageContext): Hono {
  const idOf = (c: Context): string => c.req.query('id') ?? '';
  const routes = new Hono();
  routes
    .get('/', async (c) => c.html(await livePage()))
    .get('/overview', async (c) => json(c, await reader.overview()))
    .get('/story', async (c) => json(c, await reader.story(idOf(c), c.req.query('lines') === 'all')))
    .get('/timeline', async (c) => json(c, await reader.timeline()))
    .get('/report', async (c) => json(c, await reader.report()))
    .get('/stats', async (c) => json(c, await reader.stats()))
    .get('/log', (c) =>
      streamSSE(c, async (stream) => {
        const send = (event: string, data: unknown): Promise<void> =>
          stream.writeSSE({ event, data: pageJson(data) });
        try {
          for await (const lines of reader.log(idOf(c), true)) {
            if (stream.aborted) return;
            if (lines.length > 0) await send('lines', lines);
          }
          await send('end', []);
        } catch (error) {
          await send('end', [messageOf(error)]);
        }
      }),
    )
    .get('/artefact', async (c) => {
      const { bytes, type } = await reader.artefact(idOf(c));
      return c.body(new Uint8Array(bytes), 200, {
        'Content-Type': type,
        'Content-Security-Policy': 'sandbox',
      });
    })
    .post('/action', async (c) => {
      const action = carryOut(
        dir,
        parseAction(await c.req.text()),
        AbortSignal.any([c.req.raw.signal, closing]),
      );
      actions.add(action);
      return json(c, await action.finally(() => actions.delete(action)));
    })
    .onError((error, c) => json(c, faultsOf(error), error instanceof Refusal ? 422 : 500));
  return routes;
}

function json(c: Context, value: unknown, status: 200 | 422 | 500 = 200): Response {
  return c.body(pageJson(value), status, { 'Content-Type': 'application/json' });
}

function faultsOf(error: Error): Fault[] {
  if (error instanceof Refusal) return error.faults;
  const remedy = 'If it happens again, `tidemill doctor --bundle` writes a diagnosis for a bug report.';
  return [{ cause: oneLine(error.message, 600), remedy }];
}
