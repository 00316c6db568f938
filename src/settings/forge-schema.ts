import type * as z from 'zod';
import { argv, duration, oneOf, sectionValue, text, timeLimit, whole, words } from './values.ts';

const url = text('a URL').regex(/^https?:\/\/[^\s/@]+(\/\S*)?$/i, 'an http(s) URL with no password in it');
const poll = timeLimit.prefault('1m').describe('How often to look for changes.');

export const forgeValue = sectionValue({
  use: oneOf(['github', 'gitea'], { forgejo: 'gitea' })
    .optional()
    .describe("The kind of forge. Forgejo counts as gitea. Default: by the remote's address."),
  url: url.optional().describe("The API's root for GitHub, and the server's root for Gitea and Forgejo."),
  repository: text('OWNER/NAME')
    .regex(/^[\w.-]+\/[\w.-]+$/, 'OWNER/NAME, as in acme/shop')
    .optional()
    .describe("The repository on the forge. Default: by the remote's address."),
  remote: text('a git remote').optional().describe('Where pull requests are pushed. Default: as git pushes.'),
  reviewers: words(text('an account'))
    .default([])
    .describe('Accounts that cannot write, such as review bots, whose reviews reach agents all the same.'),
});

export const trackerValue = sectionValue({
  use: oneOf(['forge', 'linear'], { github: 'forge', gitea: 'forge', forgejo: 'forge' })
    .optional()
    .describe('Where the issues are. Default: forge.'),
  command: argv.optional().describe('A program that speaks the tracker protocol, in place of `use`.'),
  label: text('a label').default('tidemill').describe('Open issues with this label are the backlog.'),
  team: text("a team's key").optional().describe("For Linear: the team's key, as in ENG."),
  url: url.optional().describe("For Linear: the GraphQL endpoint, if it is not Linear's own."),
  env: words(text('a variable'))
    .default([])
    .describe('For a program: the variables with its tokens, which no agent, set-up or check may see.'),
  poll,
});

export const pullRequestsValue = sectionValue({
  per: oneOf(['story', 'wave', 'run']).default('story').describe('What one pull request holds.'),
  merge: oneOf(['never', 'green', 'approved'], { false: 'never', off: 'never' })
    .default('never')
    .describe('When Tidemill merges: never, once CI is green, or once it is approved as well.'),
  rounds: whole(0).default(3).describe('Rounds of revisions for one pull request before a person is asked.'),
  waitForCi: duration
    .prefault('1h')
    .describe('How long CI may stay silent before a person is asked. 0s says that there is no CI.'),
  poll,
});

export type WrittenTracker = z.output<typeof trackerValue>;
