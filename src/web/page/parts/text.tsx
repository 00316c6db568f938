// Text from agents and users is only ever given to React as text.
import type { ReactNode } from 'react';

/** Keeps the line breaks, and sets what is between backticks as code. */
export function Prose({ text, className = '' }: { text: string; className?: string }): ReactNode {
  const parts = text.trim().split(/(?<!`)`([^`\n]+)`(?!`)/);
  return (
    <p className={`prose ${className}`}>
      {parts.map((part, i) => (i % 2 === 1 ? <code key={i}>{part}</code> : part))}
    </p>
  );
}

/** It can be focused, so that a keyboard can scroll it. */
export function OutputBox({ text }: { text: string }): ReactNode {
  if (!text.trim()) return null;
  return (
    <pre className="output" tabIndex={0}>
      {text.trimEnd()}
    </pre>
  );
}

/** An address that is not on the web is shown, but cannot be followed. */
export function WebLink(props: {
  href: string | undefined;
  className?: string;
  children: ReactNode;
}): ReactNode {
  const href = /^https?:\/\//.test(props.href ?? '') ? props.href : undefined;
  return <a {...props} href={href} target="_blank" rel="noreferrer" />;
}
