import { ConversionError, checkNesting } from "./conversion-error.js";
import { BOOL, DYNAMIC, NUMBER, objectOf, perType, STRING, type Type, tupleOf } from "./type.js";

/** The form that states, plans and providers use, such as `["list", "string"]`. */
export function typeToJson(type: Type): unknown {
  switch (type.kind) {
    case "string":
    case "number":
    case "bool":
    case "dynamic":
      return type.kind;
    case "list":
    case "set":
    case "map":
      return [type.kind, typeToJson(type.element)];
    case "tuple":
      return ["tuple", type.elements.map(typeToJson)];
    case "object": {
      const attributes = Object.fromEntries([...type.attributes].map(([name, member]) => [name, typeToJson(member)]));
      return type.optional ? ["object", attributes, [...type.optional].sort()] : ["object", attributes];
    }
  }
}

export const typeToJsonText: (type: Type) => string = perType((type: Type): string => JSON.stringify(typeToJson(type)));

const NAMED_TYPES = new Map<unknown, Type>([STRING, NUMBER, BOOL, DYNAMIC].map((type) => [type.kind, type]));

/** Takes JSON objects as plain objects or as Maps. Throws `ConversionError`. */
export function typeFromJson(json: unknown): Type {
  return readType(json, 0);
}

function readType(json: unknown, depth: number): Type {
  checkNesting(depth);
  const named = NAMED_TYPES.get(json);
  if (named) return named;
  const [kind, members, optional = []]: unknown[] = Array.isArray(json) ? json : [];
  if (kind === "list" || kind === "set" || kind === "map") return { kind, element: readType(members, depth + 1) };
  if (kind === "tuple" && Array.isArray(members)) return tupleOf(members.map((member) => readType(member, depth + 1)));
  if (
    kind === "object" &&
    typeof members === "object" &&
    members &&
    !Array.isArray(members) &&
    Array.isArray(optional)
  ) {
    const entries: [string, unknown][] = members instanceof Map ? [...members] : Object.entries(members);
    const attributes = entries.map(([name, member]): [string, Type] => [name, readType(member, depth + 1)]);
    return objectOf(attributes, new Set(optional.map(String)));
  }
  throw new ConversionError("the description of a type is not valid");
}
