import type { Payload, PayloadCodec } from '@temporalio/common';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';

const LARGE_BYTES = 128 * 1024;
const [PLAIN, COMPRESSED] = [Buffer.from('json/plain'), Buffer.from('json/gzip')];

/**
 * Temporal refuses a payload over 2 MB, which the rows of some thousand stories would reach. Only workers read
 * such lists, and everything smaller stays readable in the Web UI.
 */
export const largePayloads: PayloadCodec = {
  encode: (payloads) => Promise.all(payloads.map(compress)),
  decode: (payloads) => Promise.all(payloads.map(decompress)),
};

async function compress(payload: Payload): Promise<Payload> {
  if (!payload.data || payload.data.length <= LARGE_BYTES || !isIn(PLAIN, payload)) return payload;
  return { metadata: { encoding: COMPRESSED }, data: await promisify(gzip)(payload.data) };
}

async function decompress(payload: Payload): Promise<Payload> {
  if (!payload.data || !isIn(COMPRESSED, payload)) return payload;
  return { metadata: { encoding: PLAIN }, data: await promisify(gunzip)(payload.data) };
}

function isIn(encoding: Buffer, { metadata }: Payload): boolean {
  return metadata?.encoding !== undefined && encoding.equals(metadata.encoding);
}
