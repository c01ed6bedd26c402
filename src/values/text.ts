/** Orders strings as their UTF-8 bytes would be, which differs from `<` only beyond U+D7FF. */
export function compareText(a: string, b: string): number {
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
    if (previous !== undefined && compareText(previous, key) > 0) {
      return new Map([...map].sort(([a], [b]) => compareText(a, b)));
    }
    previous = key;
  }
  return map;
}

const NEEDS_NORMALIZING = /[\u0300-\uffff]/;

export function normalizeText(text: string): string {
  return NEEDS_NORMALIZING.test(text) ? text.normalize("NFC") : text;
}
