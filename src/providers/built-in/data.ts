import { randomUUID } from "node:crypto";
import { identical, typesEqual } from "../../values/equality.js";
import { decodeJson } from "../../values/json.js";
import { DYNAMIC, mapOf, objectOf, STRING } from "../../values/type.js";
import { nullValue, objectValue, stringValue, unknownValue, type Value } from "../../values/value.js";
import type { PlanReply } from "../provider.js";
import { blockSchema, type ResourceSchema } from "../schema.js";
import { attributeOf, emptyObject, withAttributes } from "../schema-values.js";

export const TERRAFORM_DATA: ResourceSchema = {
  version: 0,
  block: blockSchema([
    ["id", { type: STRING, computed: true }],
    ["input", { type: DYNAMIC, optional: true }],
    ["output", { type: DYNAMIC, computed: true }],
    ["triggers_replace", { type: DYNAMIC, optional: true }],
  ]),
};

const NULL_RESOURCE = objectOf([
  ["id", STRING],
  ["triggers", mapOf(STRING)],
]);

export function planData(prior: Value | undefined, proposed: Value): PlanReply {
  if (proposed.kind === "null") return { planned: { value: proposed }, diagnostics: [] };
  const input = attributeOf(proposed, "input");
  const output = unknownValue(input.type);
  const changes = (name: string): boolean => {
    const [before, after] = [attributeOf(prior, name), attributeOf(proposed, name)];
    return !typesEqual(before.type, after.type) || !identical(before, after);
  };
  if (prior && !changes("triggers_replace")) {
    return { planned: { value: changes("input") ? withAttributes(proposed, { output }) : proposed }, diagnostics: [] };
  }
  const value = withAttributes(proposed, {
    id: unknownValue(STRING, { notNull: true }),
    output: input.kind === "null" ? nullValue() : output,
  });
  return {
    planned: { value },
    requiresReplace: prior ? [[{ kind: "attribute", name: "triggers_replace" }]] : [],
    diagnostics: [],
  };
}

export function applyData(planned: Value): Value {
  const id = attributeOf(planned, "id");
  const output = attributeOf(planned, "output");
  return withAttributes(planned, {
    id: id.kind === "unknown" ? stringValue(randomUUID()) : id,
    output: output.kind === "unknown" ? attributeOf(planned, "input") : output,
  });
}

export function dataWithId(id: Value): Value {
  return withAttributes(emptyObject(TERRAFORM_DATA.block), { id });
}

/** Triggers become an object, as a literal `{ ... }` is, so that moving them over replaces nothing. */
export function dataFromNullResource(json: string): Value {
  const source = decodeJson(json, NULL_RESOURCE);
  const triggers = attributeOf(source, "triggers");
  return withAttributes(dataWithId(attributeOf(source, "id")), {
    triggers_replace: triggers.kind === "map" ? objectValue(triggers.entries) : nullValue(),
  });
}
