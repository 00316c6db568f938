import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { Payload, PayloadCodec } from '@temporalio/common';

const LARGE_BYTES = 128 * 1024;
const [PLAIN, PACKED] = [Buffer.from('json/plain'), Buffer.from('json/gzip')];

/**
 * Temporal refuses a payload over 2 MB, which the rows of some thousand stories would reach. Only workers read
 * such lists, and everything smaller stays readable in the Web UI.
 */
export const largePayloads: PayloadCodec = {
  encode: (payloads) =>
    Promise.all(
      payloads.map(async (payload) =>
        payload.data && payload.data.length > LARGE_BYTES && isIn(PLAIN, payload)
          ? { metadata: { encoding: PACKED }, data: await promisify(gzip)(payload.data) }
          : payload,
      ),
    ),
  decode: (payloads) =>
    Promise.all(
      payloads.map(async (payload) =>
        payload.data && isIn(PACKED, payload)
          ? { metadata: { encoding: PLAIN }, data: await promisify(gunzip)(payload.data) }
          : payload,
      ),
    ),
};

function isIn(encoding: Buffer, { metadata }: Payload): boolean {
  return metadata?.encoding !== undefined && encoding.equals(metadata.encoding);
}
