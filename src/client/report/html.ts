import type { Block } from './blocks.ts';
import { drawGraph } from './graph.ts';
import { type Markup, markup } from './html-template.ts';
import { detailBlocks, overviewBlocks, type Report, titleOfReport } from './report.ts';
import { drawTimeline } from './timeline.ts';

const STYLE = markup`
:root { color-scheme: light dark; --line: #8885; --wash: #8881; --tint: #8a8f98; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h2 { margin-top: 2.2rem; border-bottom: 1px solid var(--line); }
table { border-collapse: collapse; width: 100%; margin: 1rem 0; }
th, td { text-align: left; vertical-align: top; padding: 0.3rem 0.6rem; border-bottom: 1px solid var(--line); }
pre { background: var(--wash); padding: 0.8rem; white-space: pre-wrap; }
.wide { overflow-x: auto; }
svg { font-size: 12px; display: block; }
svg text { fill: currentColor; }
svg line, svg path { stroke: var(--tint); fill: none; }
svg line { stroke: var(--line); }
svg rect { fill: var(--tint); }
.node rect { fill-opacity: 0.15; stroke: var(--tint); }
.key { border-left: 0.9em solid var(--tint); padding: 0 1.2em 0 0.4em; font-size: 13px; }
.planning { --tint: #a371f7; }
.implementing { --tint: #3b82f6; }
.checking { --tint: #14a8a8; }
.judging, .asking { --tint: #d4a017; }
.merging, .landed { --tint: #2da44e; }
.failed, .parked, .blocked { --tint: #e5484d; }
`;

/** One page that loads nothing and runs nothing. */
export function renderHtml(report: Report): string {
  const figures = { Timeline: drawTimeline(report), Dependencies: drawGraph(report.status) };
  const drawn = Object.entries(figures).flatMap(([title, figure]) =>
    figure ? [markup`<h2>${title}</h2>\n<div class="wide">${figure}</div>\n`] : [],
  );
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${titleOfReport(report)}</title>
<style>${STYLE}</style>
${overviewBlocks(report).map(renderBlock)}${drawn}${detailBlocks(report).map(renderBlock)}</html>
`.source;
}

function renderBlock(block: Block): Markup {
  switch (block.kind) {
    case 'heading':
      return markup`<h${block.level}>${block.text}</h${block.level}>\n`;
    case 'paragraph':
      return markup`<p>${block.text}</p>\n`;
    case 'list':
      return markup`<ul>${block.items.map((item) => markup`<li>${item}</li>`)}</ul>\n`;
    case 'table': {
      const rows = [row('th', block.head), ...block.rows.map((cells) => row('td', cells))];
      return markup`<div class="wide"><table>\n${rows}</table></div>\n`;
    }
    case 'code':
      return markup`<pre>${block.text}</pre>\n`;
  }
}

function row(tag: 'th' | 'td', cells: string[]): Markup {
  return markup`<tr>${cells.map((cell) => markup`<${tag}>${cell}</${tag}>`)}</tr>\n`;
}
