import { AGENT_CONFIG_FILES } from '../../agents/index.ts';
import type { Rejection } from '../../domain/evidence.ts';
import { pathMatcher } from '../../domain/path-patterns.ts';
import { inline } from '../../domain/text.ts';
import { allowedBy, type GateInput } from '../gate-input.ts';
import { rejectionIfAny } from '../rejections.ts';

const SETTINGS = ['tidemill.{yaml,yml}', '.tidemill'];

const CI = [
  '.github/{workflows,actions}',
  '.{gitea,forgejo}/workflows',
  '.gitlab/ci',
  '.{ci,circleci,buildkite,woodpecker,teamcity}',
  '.{gitlab-ci,travis,drone,cirrus,woodpecker,appveyor}.{yml,yaml}',
  '{azure-pipelines,bitbucket-pipelines,appveyor,cloudbuild}.{yml,yaml}',
  '**/Jenkinsfile',
];

// These run commands on the machine of whoever opens the repository next.
const AGENT_SETTINGS = [
  // Instructions such as AGENTS.md are documentation, which stories keep up to date.
  ...AGENT_CONFIG_FILES.filter((glob) => !glob.endsWith('.md')),
  '**/.cursor/{hooks.json,hooks,mcp.json,cli.json}',
  '**/.aider.conf.yml',
  '.github/hooks',
];

const ENV_AND_KEYS =
  /(^|\/)(\.env(\.[^/]+)?|[^/]+\.(env|pem|key|p12|pfx|jks|keystore|ppk)|\.envrc|\.netrc|\.pypirc|id_(rsa|dsa|ecdsa|ed25519))$/i;
const SAMPLE = /(^|[/._-])(example|sample|template|tmpl|tpl|dist|defaults|schema)(\.[^/]*)?$|\.d\.ts$/i;

export function protectedPaths(input: GateInput): Rejection | undefined {
  const { change, story, settings, pinnedFiles, evidence } = input;
  // On a file system that ignores case, `Tidemill.yaml` is the same file.
  const isListed = pathMatcher([...SETTINGS, ...CI, ...AGENT_SETTINGS, ...pinnedFiles, ...settings.protect], {
    nocase: true,
  });
  const touched = change.files
    .map(({ path }) => path)
    .filter((path) => isListed(path) || (ENV_AND_KEYS.test(path) && !SAMPLE.test(path)));
  const allowed = allowedBy(story);
  const instances = touched.filter((path) => !allowed(path));
  if (touched.length > 0 && instances.length === 0)
    evidence.flags.push(`Changes protected files, as allowed: ${inline(touched)}`);
  return rejectionIfAny('protected', {
    problem: 'The change touches protected files',
    instances,
    remedy: 'Put these back as they were. If the story cannot be done without them, ask a person.',
  });
}
