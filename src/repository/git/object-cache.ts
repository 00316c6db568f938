import QuickLRU from 'quick-lru';

const OBJECT_ID = /^[0-9a-f]{40,64}$/;

/**
 * Remembers at least the last `size` answers of a question about git objects, which never change.
 * The first `ids` arguments name the objects: asked about a ref instead, it remembers nothing.
 */
export function memoise<Args extends string[], T>(
  { size, ids = 1 }: { size: number; ids?: number },
  ask: (...args: Args) => Promise<T>,
): (...args: Args) => Promise<T> {
  const answers = new QuickLRU<string, Promise<T>>({ maxSize: size });
  return (...args) => {
    if (!args.slice(0, ids).every((name) => OBJECT_ID.test(name))) return ask(...args);
    const key = args.join('\0');
    const answer =
      answers.get(key) ??
      ask(...args).catch((error: unknown) => {
        answers.delete(key);
        throw error;
      });
    answers.set(key, answer);
    return answer;
  };
}
