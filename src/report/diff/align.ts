import { diffArrays } from "diff/lib/diff/array.js";
import { formatNumber } from "../../values/number.js";
import type { Value } from "../../values/value.js";

/** An item before and after. A side is undefined where the item is added or removed. */
export type Pair<T> = readonly [before: T | undefined, after: T | undefined];

/** Matching costs the square of the number of moved items, so past this many a list is shown as rewritten. */
const MOST_MOVES = 400;

/**
 * Lines two sequences up by their keys. Where removed and added items meet between two matches, those that
 * `related` accepts are paired, so that they show as one edited item.
 */
export function alignInOrder<T>(
  before: readonly T[],
  after: readonly T[],
  keyOf: (item: T) => string,
  related: (before: T, after: T) => boolean = () => false,
): Pair<T>[] {
  if (before === after) return withThemselves(before);
  const pairs: Pair<T>[] = [];
  let [left, right] = [0, 0];
  const fillGap = (leftEnd: number, rightEnd: number): void => {
    for (; left < leftEnd && right < rightEnd && related(before[left] as T, after[right] as T); left++, right++) {
      pairs.push([before[left], after[right]]);
    }
    while (left < leftEnd) pairs.push([before[left++], undefined]);
    while (right < rightEnd) pairs.push([undefined, after[right++]]);
  };
  if (before.length > 0 && after.length > 0) {
    for (const [leftIndex, rightIndex] of matches(before.map(keyOf), after.map(keyOf))) {
      fillGap(leftIndex, rightIndex);
      pairs.push([before[left++], after[right++]]);
    }
  }
  fillGap(before.length, after.length);
  return pairs;
}

function withThemselves<T>(items: readonly T[]): Pair<T>[] {
  return items.map((item) => [item, item]);
}

/** The indices of a longest common subsequence. Keys that only one side has are set aside first, at linear cost. */
function* matches(before: readonly string[], after: readonly string[]): Generator<readonly [number, number]> {
  const [left, right] = [indicesShared(before, after), indicesShared(after, before)];
  const runs = diffArrays(
    left.map((index) => before[index]),
    right.map((index) => after[index]),
    { maxEditLength: MOST_MOVES },
  );
  let [leftAt, rightAt] = [0, 0];
  for (const { added, removed, count } of runs ?? []) {
    for (let step = 0; !added && !removed && step < count; step++) {
      yield [left[leftAt + step] ?? 0, right[rightAt + step] ?? 0];
    }
    if (!added) leftAt += count;
    if (!removed) rightAt += count;
  }
}

function indicesShared(keys: readonly string[], others: readonly string[]): number[] {
  const present = new Set(others);
  return [...keys.keys()].filter((index) => present.has(keys[index] ?? ""));
}

/** Pairs the equal elements of two sets: first those removed, then those added or kept. */
export function alignSets(before: readonly Value[], after: readonly Value[]): Pair<Value>[] {
  if (before === after) return withThemselves(before);
  const unmatched = new Map(before.map((item) => [fingerprint(item), item]));
  const present = after.map((item): Pair<Value> => {
    const key = unmatched.size > 0 ? fingerprint(item) : "";
    const match = unmatched.get(key);
    unmatched.delete(key);
    return [match, item];
  });
  return [...[...unmatched.values()].map((item): Pair<Value> => [item, undefined]), ...present];
}

/** Text that two values share when they look the same, whatever their types and marks. */
export function fingerprint(value: Value): string {
  switch (value.kind) {
    case "null":
    case "unknown":
      return value.kind;
    case "string":
    case "bool":
      return JSON.stringify(value.value);
    case "number":
      return formatNumber(value.value);
    case "list":
    case "set":
    case "tuple":
      return `[${value.items.map(fingerprint)}]`;
    case "map":
    case "object":
      return `{${[...value.entries].map(([key, child]) => `${JSON.stringify(key)}:${fingerprint(child)}`)}}`;
  }
}
