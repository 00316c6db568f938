import MarkdownIt from 'markdown-it';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { packageFile } from '../src/system/package-files.ts';

const pages = readdirSync(packageFile('docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

const tokensOf = (page: string) => new MarkdownIt().parse(readFileSync(packageFile(page), 'utf8'), {});

function linksIn(page: string): string[] {
  return tokensOf(page)
    .flatMap((token) => token.children ?? [])
    .map((token) => String(token.attrGet('href') ?? token.attrGet('src') ?? ''))
    .filter((link) => link !== '' && !link.startsWith('https:'));
}

/** As GitHub makes them from headings. */
function anchorsIn(page: string): string[] {
  return tokensOf(page)
    .filter((_, index, tokens) => tokens[index - 1]?.type === 'heading_open')
    .map(({ content }) =>
      content
        .toLowerCase()
        .replaceAll(' ', '-')
        .replace(/[^\w-]/g, ''),
    );
}

test.each(['README.md', ...pages])('the links in %s resolve', (page) => {
  const broken = linksIn(page).filter((link) => {
    const [file, anchor] = link.split('#');
    const target = file ? path.join(path.dirname(page), file) : page;
    return !existsSync(packageFile(target)) || (anchor && !anchorsIn(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test('the README lists every page', () => {
  expect(linksIn('README.md')).toEqual(expect.arrayContaining(pages));
});
