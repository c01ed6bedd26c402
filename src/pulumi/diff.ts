// A planned change in the words of Pulumi's Diff.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { identical } from "../values/equality.js";
import { indexStep, type Path, valueAt } from "../values/path.js";
import { deepMarks, isMapping, isSequence, isWhollyKnown, nullValue, type Value } from "../values/value.js";
import { DiffResponse_Changes, type DiffResponseSchema, PropertyDiff_Kind } from "./generated/pulumi_pb.js";
import { META } from "./meta.js";
import { formatPropertyPath, type Key, type PropertyPath, toPropertyPath } from "./paths.js";
import type { ObjectShape, Shape } from "./shape.js";
import { toOutputs } from "./to-pulumi.js";

export type DiffAnswer = MessageInitShape<typeof DiffResponseSchema>;

export interface Difference {
  readonly path: PropertyPath;
  readonly kind: "ADD" | "DELETE" | "UPDATE";
  readonly replaces?: boolean;
}

/** One place, before and after, and what the program says of it. */
interface Sides {
  readonly before: Value;
  readonly after: Value;
  readonly config: Value;
}

/** Takes Terraform values, with their secrets marked. */
export function differences(shape: ObjectShape, { before, after, config }: Sides): Difference[] {
  const shown = (value: Value): Value => toOutputs(shape, value);
  return compare(shape, { before: shown(before), after: shown(after), config: shown(config) }, []);
}

function compare(shape: Shape, sides: Sides, path: PropertyPath): Difference[] {
  const { before, after, config } = sides;
  if (shape.kind === "flattened") return compare(shape.element, sides, path);
  // The provider will work it out afresh, which is a result of the change and not a part of it.
  if (after.kind === "unknown" && config.kind === "null") return [];
  if (before.kind === "null") return after.kind === "null" ? [] : [{ path, kind: "ADD" }];
  if (after.kind === "null") return [{ path, kind: "DELETE" }];
  // Looking inside a secret would put its keys in the clear.
  const isWhole = shape.kind === "set" || (before.marks | after.marks) !== 0;
  const keys = isWhole ? undefined : keysOfBoth(before, after);
  if (!keys) {
    const same = isWhollyKnown(after) && identical(before, after) && deepMarks(before) === deepMarks(after);
    return same ? [] : [{ path, kind: "UPDATE" }];
  }
  return keys.flatMap((key) => {
    const at = (value: Value): Value => valueAt(value, [indexStep(key)]) ?? nullValue();
    const inner = shapeAt(shape, key);
    return inner ? compare(inner, { before: at(before), after: at(after), config: at(config) }, [...path, key]) : [];
  });
}

function keysOfBoth(a: Value, b: Value): Key[] | undefined {
  if (isMapping(a) && isMapping(b)) return [...new Set([...a.entries.keys(), ...b.entries.keys()])];
  return isSequence(a) && isSequence(b) ? [...(a.items.length > b.items.length ? a : b).items.keys()] : undefined;
}

/** Undefined for an output, which Pulumi would show as an input that is being removed. */
function shapeAt(shape: Shape, key: Key): Shape | undefined {
  if (shape.kind !== "object") return shape.kind === "leaf" ? shape : shape.element;
  const field = shape.byName.get(String(key));
  return field?.input === "never" ? undefined : field?.shape;
}

/** Flags the differences that force a replacement. If none is to blame, `__meta` is. */
export function withReplacement(
  shape: ObjectShape,
  found: readonly Difference[],
  causes: readonly Path[],
): Difference[] {
  const paths = causes.map((cause) => toPropertyPath(shape, cause)).filter((path) => path.length > 0);
  const exact = new Set(paths.map(formatPropertyPath));
  const above = new Set(paths.flatMap(prefixes));
  const flagged = found.map((each) => {
    const replaces = above.has(formatPropertyPath(each.path)) || prefixes(each.path).some((text) => exact.has(text));
    return { ...each, replaces };
  });
  return flagged.some(({ replaces }) => replaces)
    ? flagged
    : [...flagged, { path: [META], kind: "UPDATE", replaces: true }];
}

function prefixes(path: PropertyPath): string[] {
  return path.map((_key, at) => formatPropertyPath(path.slice(0, at + 1)));
}

/** `changed` is for a change that has no place among the inputs. */
export function diffAnswer(found: readonly Difference[], changed = false): DiffAnswer {
  const topLevel = (list: readonly Difference[]): string[] => [...new Set(list.map(({ path }) => String(path[0])))];
  const replaces = topLevel(found.filter((each) => each.replaces));
  const detailed = found.map(({ path, kind, replaces }) => [
    formatPropertyPath(path),
    { kind: PropertyDiff_Kind[replaces ? (`${kind}_REPLACE` as const) : kind] },
  ]);
  return {
    changes: changed || found.length > 0 ? DiffResponse_Changes.SOME : DiffResponse_Changes.NONE,
    diffs: topLevel(found),
    replaces,
    // Terraform's order, which providers are written for. The resource option of the same name overrides it.
    deleteBeforeReplace: replaces.length > 0,
    detailedDiff: Object.fromEntries(detailed),
    hasDetailedDiff: true,
  };
}
