import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { agentKeyNames } from '../../agents/index.ts';
import { Refusal } from '../../domain/refusal.ts';
import type { Rules } from '../../domain/rules.ts';
import type { Settings } from '../../domain/settings.ts';
import { inline } from '../../domain/text.ts';
import { commandEnvironment } from '../../jobs/environment.ts';
import { sandboxFault } from '../../jobs/sandbox/self-test.ts';
import { unsafeToWrite } from '../../jobs/sandbox/unsafe-paths.ts';
import { withheldVariables } from '../../jobs/sandbox/variables.ts';
import { isWithin, resolveLinks, resolvePath } from '../../system/files.ts';
import { agentsOf } from '../index.ts';

/** If these rules have the sandbox on, it must hold on this machine. */
export async function refuseBrokenSandbox({ repositories }: Pick<Rules, 'repositories'>): Promise<void> {
  const fault =
    Object.values(repositories).some(({ settings }) => settings.sandbox) && (await sandboxFault());
  if (fault) throw new Refusal(fault);
}

export function sandboxWarnings(root: string, settings: Settings): string[] {
  const { sandbox } = settings;
  if (!sandbox) return [];
  const missing = sandbox.read.filter((written) => !existsSync(resolvePath(root, written)));
  const env = commandEnvironment({
    checkout: root,
    withheld: [...agentKeyNames(agentsOf(settings), process.env), ...(settings.serviceTokens ?? [])],
  });
  const withheld = withheldVariables({ ...settings, sandbox }, env);
  const real = (written: string): string => resolveLinks(resolvePath(root, written));
  const own = { checkout: resolveLinks(root), userHome: resolveLinks(homedir()) };
  return [
    ...sandbox.write.map((written) => {
      const what = unsafeToWrite(real(written), own);
      return (
        what !== undefined &&
        `sandbox.write names ${written}, which is ${what}. A story can then change what runs outside.`
      );
    }),
    sandbox.read.some((written) => isWithin(real(written), own.userHome)) &&
      'sandbox.read lets jobs read your whole home, with its keys and logins.',
    missing.length > 0 && `sandbox.read names what does not exist: ${inline(missing)}.`,
    withheld.length > 0 &&
      `The sandbox keeps these secrets from set-up, checks and hooks: ${inline(withheld)}. If one is needed, add it to sandbox.env.`,
  ].filter((warning) => warning !== false);
}

export function serviceTokenWarnings(settings: Settings): string[] {
  const { sandbox, tracker, serviceTokens } = settings;
  if (!serviceTokens) return [];
  const granted = [...agentsOf(settings).flatMap(({ env }) => env), ...(sandbox?.env ?? [])];
  const refused = serviceTokens.filter((name) => granted.includes(name));
  return [
    refused.length > 0 &&
      `With tracker or pullRequests set, no agent or command gets ${inline(refused)}, although the settings grant that. Give it a token of its own, under another name.`,
    !sandbox &&
      `The sandbox is off, so agents that read ${tracker ? 'issues' : 'reviews'} have all your rights, and can find your tokens. Add \`sandbox: true\` to tidemill.yaml.`,
  ].filter((warning) => warning !== false);
}
