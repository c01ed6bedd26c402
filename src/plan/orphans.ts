import { formatConfigResource, type InstanceKey } from "../config/addresses.js";
import type { Evaluator } from "../evaluate/evaluator.js";
import type { Expansion } from "../evaluate/expansion.js";
import { objectKey, type StoredObject } from "../state/model.js";
import type { Draft } from "./draft.js";
import type { ActionReason } from "./model.js";

function reasonForKey({ kind }: Expansion, key: InstanceKey): ActionReason {
  if (kind === "count" && typeof key === "number") return "delete_because_count_index";
  if (kind === "for_each" && typeof key === "string") return "delete_because_each_key";
  return kind === "enabled" && key === undefined ? "delete_because_enabled_false" : "delete_because_wrong_repetition";
}

/**
 * Why an object that nothing claims is deleted. `expansion` is its block's in its module instance,
 * where both still exist.
 */
export function orphanReason(
  { graph }: Evaluator,
  draft: Draft,
  object: StoredObject,
  expansion: Expansion | undefined,
): ActionReason | undefined {
  if (object.deposed) return undefined;
  if (expansion) return reasonForKey(expansion, object.address.key);
  if (graph.resources.has(formatConfigResource(object.address))) return "delete_because_no_module";
  return draft.origins.has(objectKey(object)) ? "delete_because_no_move_target" : "delete_because_no_resource_config";
}

/** Holds back the deletion of whatever a deferred object may still be using. */
export function deferRemovalsInUse(draft: Draft): void {
  const used = new Set(draft.waiting.flatMap((object) => object.dependencies));
  if (used.size === 0) return;
  for (const [key, { action, address, provider }] of draft.changes) {
    const block = formatConfigResource(address);
    if (action !== "delete" || !used.has(block)) continue;
    draft.changes.delete(key);
    draft.defer(block, address, provider.source, "deferred_prereq", key);
  }
}
