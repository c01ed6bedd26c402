import type { AttributeSchema, BlockSchema, NestedBlockSchema } from "../../providers/schema.js";
import { isMapping, isSequence, itemsOf } from "../../values/value.js";
import { alignSets } from "./align.js";
import { actionFor, type Diff, isChanged, type Member, type NestedBlock } from "./model.js";
import { endsHere, pathsBelow, type ReplacePaths } from "./replace-paths.js";
import { type Differ, diffSensitive, diffValues, entryOf, isSecret, keysOf, type Side } from "./values.js";

/** Compares two objects that follow a schema. Anything that the schema does not describe counts as an attribute. */
export function diffBlock(before: Side, after: Side, paths: ReplacePaths, schema: BlockSchema | undefined): Diff {
  const [left, right] = [present(before), present(after)];
  if (isSecret(left) || isSecret(right)) return diffSensitive(left, right, paths);
  if ([left, right].some((side) => side && !isMapping(side))) return diffValues(left, right, paths);
  const members: Member[] = [];
  const blocks: NestedBlock[] = [];
  for (const name of keysOf(left, right)) {
    const old = present(entryOf(left, name));
    const now = present(entryOf(right, name));
    const below = pathsBelow(paths, name);
    const nested = schema?.blocks.get(name);
    const attribute = schema?.attributes.get(name);
    if (nested) for (const block of diffNestedBlocks(name, old, now, below, nested)) blocks.push(block);
    else if (attribute?.writeOnly) members.push({ name, diff: writeOnly(left, right, below) });
    else if (old || now) members.push({ name, diff: diffAttribute(old, now, below, attribute) });
  }
  const differs = members.some(({ diff }) => isChanged(diff)) || blocks.some(({ diff }) => isChanged(diff));
  const action = actionFor(left, right, differs);
  return { kind: "block", action, forcesReplacement: endsHere(paths), members, blocks };
}

/** In an object with a schema, null means not set. */
function present(value: Side): Side {
  return value?.kind === "null" ? undefined : value;
}

function writeOnly(before: Side, after: Side, paths: ReplacePaths): Diff {
  const forcesReplacement = paths.length > 0;
  const action = actionFor(before, after, forcesReplacement);
  return { kind: "literal", action, forcesReplacement, text: "(write-only attribute)" };
}

function diffAttribute(before: Side, after: Side, paths: ReplacePaths, schema: AttributeSchema | undefined): Diff {
  const nested = schema?.nested;
  if (!nested) return diffValues(before, after, paths);
  const objects: Differ = (left, right, below) => diffBlock(left, right, below, nested.block);
  return nested.nesting === "single" ? objects(before, after, paths) : diffValues(before, after, paths, objects);
}

function diffNestedBlocks(
  name: string,
  before: Side,
  after: Side,
  paths: ReplacePaths,
  schema: NestedBlockSchema,
): NestedBlock[] {
  const [left, right] = [unlessEmpty(before), unlessEmpty(after)];
  if (!left && !right) return [];
  if (isSecret(left) || isSecret(right)) return [{ name, diff: diffSensitive(left, right, paths) }];
  if (right?.kind === "unknown") {
    const removed = diffNestedBlocks(name, left, undefined, [], schema);
    return [...removed, { name, diff: diffValues(undefined, right, paths) }];
  }
  // A path to all the blocks of a type blames each one that changes, as does any path into a set.
  const blamed: ReplacePaths = endsHere(paths) || (schema.nesting === "set" && paths.length > 0) ? [[]] : [];
  const compare = (old: Side, now: Side, key: string | number): Diff =>
    diffBlock(old, now, [...blamed, ...pathsBelow(paths, key)], schema.block);
  switch (schema.nesting) {
    case "single":
    case "group":
      return [{ name, diff: diffBlock(left, right, paths, schema.block) }];
    case "list":
      return Array.from({ length: Math.max(itemsOf(left).length, itemsOf(right).length) }, (_, index) => ({
        name,
        diff: compare(itemsOf(left)[index], itemsOf(right)[index], index),
      }));
    case "set":
      return alignSets(itemsOf(left), itemsOf(right)).map(([old, now]) => ({
        name,
        diff: diffBlock(old, now, blamed, schema.block),
      }));
    case "map":
      return keysOf(left, right).map((label) => ({
        name,
        label,
        diff: compare(entryOf(left, label), entryOf(right, label), label),
      }));
  }
}

function unlessEmpty(blocks: Side): Side {
  if (blocks && isSequence(blocks) && blocks.items.length === 0) return undefined;
  return blocks?.kind === "map" && blocks.entries.size === 0 ? undefined : blocks;
}
