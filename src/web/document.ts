// The page as one document, which loads nothing. The server sends the same as `report --html` writes, less the data.
import { createHash } from 'node:crypto';
import { readPageFiles } from '../client/page-files.ts';
import { readReviewSnapshot } from '../client/review-snapshot.ts';
import { unicodeEscape, withoutControls } from '../domain/text.ts';

export function livePage(): Promise<string> {
  return documentWith(`connect-src 'self'; img-src 'self' data:`, '');
}

export async function offlinePage(dir: string, runId?: string): Promise<string> {
  const data = pageJson(await readReviewSnapshot(dir, runId)).replaceAll('<', unicodeEscape);
  return documentWith('img-src data:', `<script id="snapshot" type="application/json">${data}</script>\n`);
}

/** JSON with no colour codes, and no character that reorders what is shown. */
export function pageJson(value: unknown): string {
  return JSON.stringify(value, (_, each: unknown) =>
    typeof each === 'string' ? withoutControls(each) : each,
  );
}

async function documentWith(sources: string, data: string): Promise<string> {
  const { script: built, style } = await readPageFiles();
  // In a script element, `<!--` changes where HTML takes the element to end.
  const script = built.replaceAll('<!--', String.raw`\x3c!--`);
  const hash = createHash('sha256').update(script).digest('base64');
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; font-src data:; base-uri 'none'; form-action 'none'; ${sources}`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>Tidemill</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${style}</style>
<div id="root"></div>
<noscript>This page needs JavaScript. <code>tidemill report</code> prints the report as text.</noscript>
${data}<script>${script}</script>
</html>
`;
}

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#0b6e75"/><path d="M5 10q3.5-4 7 0t7 0M5 15q3.5-4 7 0t7 0" fill="none" stroke="#fff" stroke-width="2" stroke-linecap="round"/></svg>`;
