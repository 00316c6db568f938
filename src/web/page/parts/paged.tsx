import { type ReactNode, useState } from 'react';

const PAGE = 60;

/** The first items of a long list, and a button that shows more. */
export function usePaged<Item>(items: Item[]): [shown: Item[], more: ReactNode] {
  const [limit, setLimit] = useState(PAGE);
  const rest = items.length - limit;
  const more = rest > 0 && (
    <button className="more" onClick={() => setLimit(limit * 4)}>
      Show more ({rest} left)
    </button>
  );
  return [items.slice(0, limit), more];
}
