/** Orders strings as their UTF-8 bytes would be, which differs from `<` only beyond U+D7FF. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  const shared = Math.min(a.length, b.length);
  for (let at = 0; at < shared; at++) {
    if (a.charCodeAt(at) !== b.charCodeAt(at)) return (a.codePointAt(at) ?? 0) - (b.codePointAt(at) ?? 0);
  }
  return a.length - b.length;
}

/** A map in key order. One that is already in order is returned as it is, so callers must not change it later. */
export function sortedByKey<T>(entries: Iterable<readonly [string, T]>): ReadonlyMap<string, T> {
  const map: ReadonlyMap<string, T> = entries instanceof Map ? entries : new Map(entries);
  let previous: string | undefined;
  for (const key of map.keys()) {
    if (previous !== undefined && compareText(previous, key) > 0) return reordered(map);
    previous = key;
  }
  return map;
}

function reordered<T>(map: ReadonlyMap<string, T>): Map<string, T> {
  const sorted = new Map<string, T>();
  for (const key of sortedKeys(map)) sorted.set(key, map.get(key) as T);
  return sorted;
}

/** Up to this many, sorting by insertion takes less than setting up the built-in sort. */
const FEW_KEYS = 16;

function sortedKeys(map: ReadonlyMap<string, unknown>): string[] {
  if (map.size > FEW_KEYS) return [...map.keys()].sort(compareText);
  const keys: string[] = [];
  for (const key of map.keys()) {
    let at = keys.length;
    for (; at > 0 && compareText(keys[at - 1] as string, key) > 0; at--) keys[at] = keys[at - 1] as string;
    keys[at] = key;
  }
  return keys;
}

const NEEDS_NORMALIZING = /[\u0300-\uffff]/;

export function normalizeText(text: string): string {
  return NEEDS_NORMALIZING.test(text) ? text.normalize("NFC") : text;
}

const ESCAPED_BY_GO = /["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;
const SHORT_ESCAPES = new Map([...'\x07\b\f\n\r\t\v"\\'].map((char, at) => [char, `\\${'abfnrtv"\\'[at]}`]));

/** Quotes as Go's `%q` does, on which the order of a set's elements depends. */
export function quoteText(text: string): string {
  return `"${text.replace(ESCAPED_BY_GO, (char) => SHORT_ESCAPES.get(char) ?? escapeCodePoint(char))}"`;
}

function escapeCodePoint(char: string): string {
  const code = char.codePointAt(0) ?? 0;
  const hex = code.toString(16);
  if (code < 0x80) return `\\x${hex.padStart(2, "0")}`;
  return code < 0x10000 ? `\\u${hex.padStart(4, "0")}` : `\\U${hex.padStart(8, "0")}`;
}
