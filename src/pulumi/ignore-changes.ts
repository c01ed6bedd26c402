import { attributeOf } from "../providers/schema-values.js";
import { attributeStep, indexStep, type Path, valueAt } from "../values/path.js";
import { isMapping, isSequence, type Value } from "../values/value.js";
import type { Key, PropertyPath } from "./paths.js";
import type { Shape } from "./shape.js";

const WILDCARD = "*";

/**
 * The Terraform paths that one of `ignoreChanges` stands for. A wildcard takes its keys from `values`: the prior state
 * and the configuration.
 */
export function ignoredPaths(shape: Shape, [key, ...rest]: PropertyPath, values: readonly Value[]): Path[] {
  const isSet = shape.type.kind === "set";
  if (key === undefined || isSet) return [[]];
  if (shape.kind === "object") {
    return [...shape.byName.values()]
      .filter((field) => field.input !== "never" && (key === WILDCARD || key === field.name))
      .flatMap((field) => {
        const inner = ignoredPaths(
          field.shape,
          rest,
          values.map((value) => attributeOf(value, field.key)),
        );
        return inner.map((path) => [attributeStep(field.key), ...path]);
      });
  }
  const element = shape.kind === "leaf" ? shape : shape.element;
  const beneath = (at: Key, remaining: PropertyPath): Path[] => {
    const children = values.flatMap((value) => valueAt(value, [indexStep(at)]) ?? []);
    return ignoredPaths(element, remaining, children).map((path) => [indexStep(at), ...path]);
  };
  if (shape.kind === "flattened") return beneath(0, [key, ...rest]);
  if (key !== WILDCARD) return beneath(key, rest);
  // Ignoring every element ignores those that come and go, too.
  return rest.length === 0 ? [[]] : [...new Set(values.flatMap(keysIn))].flatMap((each) => beneath(each, rest));
}

function keysIn(value: Value): Key[] {
  return isSequence(value) ? [...value.items.keys()] : isMapping(value) ? [...value.entries.keys()] : [];
}
