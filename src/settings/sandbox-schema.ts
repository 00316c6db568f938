import * as z from 'zod';
import { isLoopback, OPEN_NETWORK, parseAddress } from '../domain/sandbox.ts';
import type { SandboxSettings } from '../domain/settings.ts';
import { flagValue, listValue, sectionValue, text, words } from './values.ts';

/** Each could be a host's name, but means something else. */
const NO_HOST = /^(\d+|true|false|yes|no|on|off|all|any|none)$/i;

const ONLY_FALSE = 'false (only the top-level key turns the sandbox on)';

const paths = listValue(
  text('a path').regex(/^(?!~[^/])[^*$]*$/, 'a path from /, ~/ or the repository, with no * or $'),
).default([]);

const address = text('HOST or HOST:PORT')
  .refine((written) => parseAddress(written) !== undefined && !NO_HOST.test(written), {
    error: `HOST or HOST:PORT, as in api.example.com, *.example.com or 127.0.0.1:5432, or ${OPEN_NETWORK}`,
    abort: true,
  })
  .refine((written) => {
    const { host = '', port } = parseAddress(written) ?? {};
    return port !== undefined || !isLoopback(host);
  }, 'given with its port if it is this machine, as in 127.0.0.1:5432');

const allowed = sectionValue({
  read: paths.describe('Further files and folders that jobs may read.'),
  write: paths.describe(
    'Further files and folders that jobs may write to. What is missing is made as a folder.',
  ),
  network: words(address)
    .default([])
    .describe('Further hosts that jobs may reach, or open for any but this machine.'),
  env: words(text('the name of a variable').regex(/^[A-Za-z_]\w*$/, 'the name of a variable'))
    .default([])
    .describe('Variables with secrets that set-up, checks and hooks may have.'),
});

export const sandboxValue = z.union([
  flagValue('true or false, or a mapping with keys such as read, write, network').transform(
    (isOn): SandboxSettings | undefined => (isOn ? { read: [], write: [], network: [], env: [] } : undefined),
  ),
  allowed,
]);

/** The key that every command of a worktree has. */
export const sandboxKey = {
  sandbox: flagValue(ONLY_FALSE)
    .refine((isOn) => !isOn, ONLY_FALSE)
    .optional()
    .describe('With false, it runs outside the sandbox.'),
};
