// How a component's record changes as it is applied.
import type { Plan } from "../../plan/model.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import type { Inputs } from "../evaluate/inputs.js";
import type { ComponentRecord } from "./layout.js";

export function dependingAlsoOn(record: ComponentRecord, groups: readonly string[]): ComponentRecord {
  return { ...record, dependencies: [...new Set([...record.dependencies, ...groups])] };
}

export function dependingOnlyOn(record: ComponentRecord, groups: readonly string[]): ComponentRecord {
  const current = new Set(groups);
  const former = new Set([...record.formerDependencies, ...record.dependencies].filter((group) => !current.has(group)));
  return { ...record, dependencies: groups, formerDependencies: [...former] };
}

/** What is still unknown keeps the value that it had. */
export function withResults(
  record: ComponentRecord,
  plan: Plan,
  given: Inputs,
  results: ReadonlyMap<string, Value>,
): ComponentRecord {
  const inputs = new Map<string, Value>();
  // The plan has every variable but the ephemeral ones.
  for (const [name, planned] of plan.variables) {
    const value = [given.get(name)?.value ?? planned, record.inputs.get(name)].find(
      (each) => each && isWhollyKnown(each),
    );
    if (value) inputs.set(name, value);
  }
  const outputs = new Map(record.outputs);
  for (const { name, action } of plan.outputs) if (action === "delete") outputs.delete(name);
  for (const [name, value] of results) if (isWhollyKnown(value)) outputs.set(name, value);
  return { ...record, inputs, outputs };
}
