/**
 * Lets the engine's own form of some published data ride along with it. What is hidden is not enumerable, so it stays
 * out of logs, JSON and copies: it can hold secrets, or whole files.
 */
export function withHidden<Shown extends object, Hidden extends object>(shown: Shown, hidden: Hidden): Shown & Hidden {
  for (const key of Reflect.ownKeys(hidden)) Object.defineProperty(shown, key, { value: Reflect.get(hidden, key) });
  return shown as Shown & Hidden;
}
