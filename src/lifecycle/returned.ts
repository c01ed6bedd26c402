import type { ProviderDiagnostic } from "../providers/provider.js";
import type { BlockSchema } from "../providers/schema.js";
import { attributeOf, mapAttributes, mapNested, noBlocks, withoutWriteOnly } from "../providers/schema-values.js";
import { attributeStep } from "../values/path.js";
import { isWhollyKnown, type Value } from "../values/value.js";
import { type Problem, providerFaults } from "./faults.js";
import type { ResourceType } from "./model.js";

/** What is wrong with an object that is about to be stored. */
export function storageFaults(type: ResourceType, summary: string, value: Value): ProviderDiagnostic[] {
  return providerFaults(type, summary, [...unknownParts(value), ...writeOnlyLeaks(type.schema.block, value)]);
}

export function unknownParts(object: Value): Problem[] {
  if (isWhollyKnown(object)) return [];
  const message = "is still unknown";
  if (object.kind !== "object") return [{ path: [], message }];
  return [...object.entries]
    .filter(([, value]) => !isWhollyKnown(value))
    .map(([name]) => ({ path: [attributeStep(name)], message }));
}

export function writeOnlyLeaks(block: BlockSchema, object: Value): Problem[] {
  const clean = withoutWriteOnly(object, block);
  if (clean === object) return [];
  return [...block.type.attributes.keys()]
    .filter((name) => attributeOf(clean, name) !== attributeOf(object, name))
    .map((name) => ({ path: [attributeStep(name)], message: "holds a write-only value, which must come back null" }));
}

/** The first SDK can read absent blocks as null, where a configuration always has an empty collection. */
export function withEmptyBlocks(block: BlockSchema, object: Value): Value {
  if (block.blocks.size === 0) return object;
  return mapAttributes(object, (value, name) => {
    const nested = block.blocks.get(name);
    if (!nested) return value;
    if (value.kind === "null") return nested.nesting === "single" ? value : noBlocks(nested, value.type);
    return mapNested(value, nested.nesting, (inner) => withEmptyBlocks(nested.block, inner));
  });
}
