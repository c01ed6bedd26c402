import { isPrimitiveType, type Type } from "../values/type.js";

/**
 * Drops stored attributes that a schema does not have. Providers remove attributes without raising the schema's
 * version, and then refuse an object that still holds them.
 */
export async function withoutRemovedAttributes(json: string, type: Type): Promise<string> {
  if (!prune(JSON.parse(json), type)) return json;
  // The slower parser keeps every digit of a number.
  const { parse, stringify } = await import("lossless-json");
  const exact = parse(json);
  prune(exact, type);
  return stringify(exact) ?? json;
}

/** Says whether it removed anything. */
function prune(data: unknown, type: Type): boolean {
  if (typeof data !== "object" || data === null) return false;
  let removed = false;
  if ("element" in type) {
    if (isPrimitiveType(type.element)) return false;
    for (const item of Object.values(data)) removed = prune(item, type.element) || removed;
  } else if (type.kind === "object" && Object.getPrototypeOf(data) === Object.prototype) {
    for (const [name, item] of Object.entries(data)) {
      const attribute = type.attributes.get(name);
      removed = (attribute ? prune(item, attribute) : Reflect.deleteProperty(data, name)) || removed;
    }
  }
  return removed;
}
