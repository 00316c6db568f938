import type { ReactNode } from 'react';

interface SwitchProps<Value extends string> {
  label: string;
  names: Record<Value, string>;
  value: Value;
  onChange: (value: Value) => void;
  /** For a switch of two: the key that chooses the other. */
  shortcut?: string;
}

export function Switch<Value extends string>({
  label,
  names,
  value,
  onChange,
  shortcut,
}: SwitchProps<Value>): ReactNode {
  return (
    <div className="switch" role="group" aria-label={label}>
      {(Object.keys(names) as Value[]).map((each) => (
        <button
          key={each}
          aria-pressed={each === value}
          aria-keyshortcuts={each === value ? undefined : shortcut}
          onClick={() => onChange(each)}
        >
          {names[each]}
        </button>
      ))}
    </div>
  );
}
