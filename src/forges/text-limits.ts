// GitHub's limits, which Gitea's databases also hold. Text is cut at its end, since markers are at its start.

const TITLE_BYTES = 255;
const BODY_BYTES = 65_000;

export function fitTitle(title: string): string {
  return cut(title, TITLE_BYTES, '…');
}

export function fitBody(body: string): string {
  return cut(body, BODY_BYTES, '…\n\n(The rest was too long to post.)');
}

/** Counts bytes, which are never fewer than characters, however a service counts those. */
function cut(text: string, bytes: number, ending: string): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes - Buffer.byteLength(ending)));
  const kept = text.slice(0, read);
  // Half a code span is no longer code, and could mention someone or close an issue.
  const lineStart = kept.lastIndexOf('\n') + 1;
  const line = kept.slice(lineStart);
  const spans = [...line.matchAll(/(?<!`)(`+)(?!`)(?:.*?(?<!`)\1(?!`)|(?<open>.*))/g)];
  const open = spans.find(({ groups }) => groups?.open !== undefined);
  return kept.slice(0, lineStart + (open?.index ?? line.length)) + ending;
}
