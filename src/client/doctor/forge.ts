import { type Fault, Refusal } from '../../domain/refusal.ts';
import type { Settings } from '../../domain/settings.ts';
import { messageOf, oneLine } from '../../domain/text.ts';
import { openForge } from '../../forges/open-forge.ts';
import { ServiceUnavailable, type Threads } from '../../forges/types.ts';
import { git } from '../../repository/git/git.ts';
import { collecting } from '../../settings/rules/collect-faults.ts';
import { forgeOfCheckout } from '../../settings/rules/forge-location.ts';
import { serviceTokenWarnings } from '../../settings/rules/sandbox.ts';
import { configuredTracker } from '../../settings/rules/trackers.ts';
import { openHome } from '../../system/home.ts';
import type { DiagnosisFields } from './diagnosis.ts';

/** For pull requests. */
export async function forgeFindings(root: string, settings: Settings): Promise<DiagnosisFields> {
  const location = await forgeOfCheckout(root, settings);
  if (!location) return {};
  const { use, url, repository, remote, forkOwner } = location;
  const faults = remote ? await remoteFaults(root, remote) : [];
  const warnings = settings.tracker ? [] : serviceTokenWarnings(settings);
  const account = await collecting(faults, async () => accountAt(openForge(location, await openHome())));
  if (account && !account.canWrite) {
    const cause = `${account.login} cannot write to ${repository}`;
    if (forkOwner && settings.pullRequests?.merge === 'never')
      warnings.push(`${cause}, so others have to merge.`);
    else
      faults.push({
        cause: `${cause}.`,
        remedy: 'Use the token of an account that can, or push to a fork and set `merge: never`.',
      });
  }
  return {
    summary: `pull requests for ${repository} at ${url}, pushed to ${remote ?? ''}${account ? `, as ${account.login}` : ''}`,
    facts: { use, fork: forkOwner !== undefined, canWrite: account?.canWrite },
    warnings,
    faults,
  };
}

export async function trackerFindings(root: string, settings: Settings): Promise<DiagnosisFields> {
  const tracked = await configuredTracker(root, settings);
  if (!tracked || !settings.tracker) return {};
  const { use, label } = settings.tracker;
  const { path, tracker } = tracked;
  const { login, canWrite } = await accountAt(tracker);
  const warnings = serviceTokenWarnings(settings);
  if (!(await tracker.hasLabel()))
    warnings.push(
      `${path} has no label "${label}", so its backlog is empty. Create it, or let \`tidemill add\` do that.`,
    );
  const remedy = 'Use the token of an account that can label and close issues.';
  return {
    summary: `issues of ${path} with the label "${label}", as ${login}`,
    facts: { use, canWrite },
    warnings,
    // A program need not say who can write.
    faults: canWrite || use === 'command' ? [] : [{ cause: `${login} cannot write to ${path}.`, remedy }],
  };
}

async function accountAt(service: Threads): Promise<{ login: string; canWrite: boolean }> {
  try {
    const login = await service.ownLogin();
    return { login, canWrite: await service.canWrite(login) };
  } catch (error) {
    if (!(error instanceof ServiceUnavailable)) throw error;
    throw new Refusal({
      cause: error.message,
      remedy: 'Check its address and your network, or try again later.',
    });
  }
}

async function remoteFaults(root: string, remote: string): Promise<Fault[]> {
  try {
    await git(['ls-remote', '--', remote, 'HEAD'], { cwd: root });
    return [];
  } catch (error) {
    const reason = oneLine(messageOf(error).replace(/(?<=:\/\/)[^\s/]*@/g, ''), 400);
    const remedy = `Make \`git push ${remote}\` work without a prompt.`;
    return [{ cause: `The remote ${remote} cannot be reached. ${reason}`, remedy }];
  }
}
