import { indexStep, type PathStep } from "../values/path.js";
import { isMapping, isSequence, type Value } from "../values/value.js";

/** The children of two lists, tuples, maps or objects side by side, or undefined when their keys differ. */
export function pairChildren(a: Value, b: Value): [step: PathStep, a: Value, b: Value][] | undefined {
  const left = childrenOf(a);
  const right = childrenOf(b);
  if (!left || left.size !== right?.size) return undefined;
  const pairs: [PathStep, Value, Value][] = [];
  for (const [key, child] of left) {
    const other = right.get(key);
    if (!other) return undefined;
    pairs.push([indexStep(key), child, other]);
  }
  return pairs;
}

function childrenOf(value: Value): ReadonlyMap<string | number, Value> | undefined {
  if (isMapping(value)) return value.entries;
  return isSequence(value) ? new Map(value.items.entries()) : undefined;
}
