import { isCollectionType, type Type } from "./type.js";

/** Such as "list of string". */
export function describeType(type: Type): string {
  if (isCollectionType(type)) return `${type.kind} of ${describeType(type.element)}`;
  return type.kind === "dynamic" ? "any type" : type.kind;
}
