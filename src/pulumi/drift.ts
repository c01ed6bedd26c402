import { attributeOf } from "../providers/schema-values.js";
import { identical } from "../values/equality.js";
import { deepMarks, isMapping, isSequence, objectValue, tupleValue, type Value, withMarks } from "../values/value.js";
import type { Shape } from "./shape.js";
import { toInputs, withDeclaredSecrets } from "./to-pulumi.js";

/** A program's inputs, changed only where the object has gone from `before` to `after`. */
export function withDrift(shape: Shape, inputs: Value, before: Value, after: Value): Value {
  if (identical(before, after) || (isEmpty(before) && isEmpty(after))) return inputs;
  if (shape.kind === "flattened" && isSequence(before) && isSequence(after) && before.items[0] && after.items[0]) {
    return withDrift(shape.element, inputs, before.items[0], after.items[0]);
  }
  if (
    shape.kind === "list" &&
    isSequence(before) &&
    isSequence(after) &&
    isSequence(inputs) &&
    sameLength(before, after, inputs)
  ) {
    const items = inputs.items.map((item, at) =>
      withDrift(shape.element, item, before.items[at] as Value, after.items[at] as Value),
    );
    return withMarks(tupleValue(items), inputs.marks);
  }
  if (shape.kind !== "object" || !isMapping(inputs) || !isMapping(after)) {
    return withMarks(toInputs(shape, after), deepMarks(inputs));
  }
  const entries = new Map(inputs.entries);
  for (const { key, name, input, computed, limits, shape: inner } of shape.byKey.values()) {
    const given = attributeOf(inputs, name);
    const old = attributeOf(before, key);
    // What the program leaves to the provider cannot drift from it. A schema never says that a block is computed.
    const isProviders = given.kind === "null" && (computed || (limits && !isEmpty(old)));
    if (input === "never" || isProviders) continue;
    const drifted = withDrift(inner, given, old, attributeOf(after, key));
    if (drifted === given) continue;
    if (drifted.kind === "null") entries.delete(name);
    else entries.set(name, drifted);
  }
  return withDeclaredSecrets(shape, withMarks(objectValue(entries), inputs.marks));
}

function sameLength(...sequences: { readonly items: readonly Value[] }[]): boolean {
  return new Set(sequences.map(({ items }) => items.length)).size === 1;
}

/** The first SDK turns null into an empty collection and back. */
function isEmpty(value: Value): boolean {
  return (
    value.kind === "null" ||
    (isSequence(value) && value.items.length === 0) ||
    (value.kind === "map" && value.entries.size === 0)
  );
}
