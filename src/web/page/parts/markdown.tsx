import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import { WebLink } from './text.tsx';

function Heading({ children }: { children?: ReactNode }): ReactNode {
  return (
    <p>
      <strong>{children}</strong>
    </p>
  );
}

/** An agent's headings stay out of the page's outline, and its images are named but not loaded. */
const COMPONENTS: Components = {
  ...Object.fromEntries(['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((name) => [name, Heading])),
  a: ({ href, children }) => <WebLink href={href}>{children}</WebLink>,
  img: ({ alt, src }) => <WebLink href={src}>{alt ? `Image: ${alt}` : 'Image'}</WebLink>,
  pre: ({ children }) => (
    <pre className="output" tabIndex={0}>
      {children}
    </pre>
  ),
};

/** HTML in it is shown as text. */
export function RenderedMarkdown({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown">
      <ReactMarkdown components={COMPONENTS}>{text}</ReactMarkdown>
    </div>
  );
}
