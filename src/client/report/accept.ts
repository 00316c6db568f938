import type { AcceptEvent, AcceptResult } from '../accept.ts';

export function acceptEventText(event: AcceptEvent): string {
  switch (event.kind) {
    case 'notice':
      return event.text;
    case 'checking':
      return `Checking ${event.stories} on ${event.branch}.`;
    case 'accepted':
      return `Accepted ${event.stories} into ${event.branch}${event.root ? ` in ${event.root}` : ''}.`;
    case 'pushed':
      return `Pushed ${event.stories} to ${event.remote} as ${event.branch}.`;
    case 'pull-request':
      return event.url;
  }
}

/** Empty if the events have said it all. */
export function acceptResultText(result: AcceptResult): string {
  switch (result.kind) {
    case 'done':
      return '';
    case 'nothing':
      return 'Nothing to accept: your branch has all that has landed.';
    case 'failed':
      return `${result.failure}\nNothing was changed. \`tidemill run\` redoes the stories that no longer pass on your branch.`;
    case 'stopped':
      return 'Stopped. Nothing was changed.';
  }
}
