import { formatConfigResource } from "../../config/addresses.js";
import type { Evaluation } from "../../evaluate/evaluator.js";
import type { Graph } from "../../evaluate/nodes.js";
import { nullValue } from "../../values/value.js";
import type { Draft } from "../draft.js";
import { shownValue } from "../json/schemas.js";
import { type EarlierRead, isReplacement, type Plan } from "../model.js";

/** Adds to a finished plan what explaining it takes, and the first causes of its replacements. */
export async function annotated(finished: Plan, draft: Draft, evaluation: Evaluation): Promise<Plan> {
  if (finished.mode !== "normal") return finished;
  const reads = earlierReads(draft, evaluation.graph);
  const plan = reads.length > 0 ? { ...finished, earlierReads: reads } : finished;
  const dependents = plan.changes.filter(
    ({ action, address }) =>
      isReplacement(action) && plan.resources.get(formatConfigResource(address))?.dependencies.length,
  );
  if (plan.errored || dependents.length === 0) return plan;
  return (await import("./first-causes.js")).withFirstCauses(plan, dependents, evaluation);
}

/** Planning overwrites what data sources last gave, and without that a new result would look like an edit. */
function earlierReads({ stored, prior }: Draft, graph: Graph): EarlierRead[] {
  const reads: EarlierRead[] = [];
  for (const [address, object] of stored) {
    if (object.address.mode !== "data" || object.attributes === prior.get(address)?.attributes) continue;
    const node = graph.resources.get(formatConfigResource(object.address));
    if (node) reads.push({ address, value: shownValue(object, node.schema) });
  }
  for (const [address, object] of prior) {
    if (object.address.mode === "data" && !stored.has(address)) reads.push({ address, value: nullValue() });
  }
  return reads;
}
