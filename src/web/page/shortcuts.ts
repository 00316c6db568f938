// A key presses the control that names it in `aria-keyshortcuts`, so no screen has key handlers of its own.

export const SHORTCUTS: [keys: string[], does: string][] = [
  [['1', '2', '3'], 'Go to Review, Run or Statistics'],
  [['j', 'k'], 'Next or previous story, or line of a diff'],
  [['Enter'], 'Open the story, or comment on the line'],
  [['n', 'p'], 'Next or previous file'],
  [[']', '['], 'Next or previous story to review'],
  [['x'], 'Tick the story'],
  [['a'], 'Accept'],
  [['r'], 'Request changes'],
  [['s'], 'Split or unify the diff'],
  [['w'], 'Show whole files, or only their changes'],
  [['c'], 'Add a story'],
  [['/'], 'Filter the stories'],
  [['Ctrl', 'Enter'], 'Send what you have written'],
  [['?'], 'Show these keys'],
];

const MOVES: Record<string, [selector: string, step: 1 | -1]> = {
  j: ['[data-row]', 1],
  k: ['[data-row]', -1],
  n: ['[data-file]', 1],
  p: ['[data-file]', -1],
};

export function onShortcut(event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, altKey } = event;
  const focused = document.activeElement ?? document.body;
  if (key === 'Enter' && (ctrlKey || metaKey)) return focused.closest('form')?.requestSubmit();
  const isTyping = focused.matches('textarea, select, input:not([type=checkbox])');
  // AltGr, with which many keyboards type brackets, counts as Ctrl and Alt together.
  if (isTyping || metaKey || (ctrlKey && !altKey) || document.querySelector('dialog[open]')) return;
  const move = MOVES[key];
  const selector = `[aria-keyshortcuts="${CSS.escape(key)}"]`;
  const control = move
    ? neighbourOf(focused, ...move)
    : (focused.closest('li')?.querySelector<HTMLElement>(selector) ??
      document.querySelector<HTMLElement>(`${selector}:not(li *)`));
  if (!control) return;
  event.preventDefault();
  if (move || control.matches('input[type=search]')) control.focus();
  else control.click();
  if (key === 'n' || key === 'p') control.closest('section')?.scrollIntoView();
}

function neighbourOf(from: Element, selector: string, step: 1 | -1): HTMLElement | undefined {
  const all = [...document.querySelectorAll<HTMLElement>(selector)];
  if (from === document.body) return all[0];
  const side = step === 1 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  return (step === 1 ? all : all.reverse()).find((each) => from.compareDocumentPosition(each) & side);
}
