import { typesEqual } from "./equality.js";
import {
  type CollectionType,
  DYNAMIC,
  isCollectionType,
  isPrimitiveType,
  memberTypes,
  type ObjectType,
  objectOf,
  type TupleType,
  type Type,
  tupleOf,
} from "./type.js";

/** Whether at least some values of one type convert to another. */
export function isConvertible(from: Type, to: Type): boolean {
  if (from === to || from.kind === "dynamic" || to.kind === "dynamic") return true;
  switch (to.kind) {
    case "string":
      return isPrimitiveType(from);
    case "number":
    case "bool":
      return from.kind === to.kind || from.kind === "string";
    case "list":
    case "set":
      return (from.kind === "list" || from.kind === "set" || from.kind === "tuple") && membersConvertible(from, to);
    case "map":
      return (from.kind === "map" || from.kind === "object") && membersConvertible(from, to);
    case "tuple":
      return (
        from.kind === "tuple" &&
        from.elements.length === to.elements.length &&
        from.elements.every((element, at) => isConvertible(element, to.elements[at] as Type))
      );
    case "object":
      return attributesConvertible(from, to);
  }
}

function membersConvertible(from: Type, to: CollectionType): boolean {
  const element = elementTypeFor(from, to);
  return element !== undefined && memberTypes(from).every((member) => isConvertible(member, element));
}

/** The element type to aim for: where a collection leaves it open, the one that the members share. */
export function elementTypeFor(from: Type, to: CollectionType): Type | undefined {
  if (to.element.kind !== "dynamic") return to.element;
  const members = memberTypes(from);
  if (members.length === 0) return DYNAMIC;
  const element = unify(members);
  const undecided =
    from.kind === "tuple" && element?.kind === "dynamic" && members.some(({ kind }) => kind !== "dynamic");
  return undecided ? undefined : element;
}

function attributesConvertible(from: Type, to: ObjectType): boolean {
  if (from.kind !== "object" && from.kind !== "map") return false;
  for (const [name, attribute] of to.attributes) {
    const optional = to.optional?.has(name) === true;
    if (from.kind === "object") {
      const given = from.attributes.get(name);
      if (given ? !isConvertible(given, attribute) : !optional) return false;
    } else if (!optional && !isConvertible(from.element, attribute)) return false;
  }
  return true;
}

/** The type that all the given ones convert to with the least loss, if there is one. */
export function unify(given: readonly Type[]): Type | undefined {
  const types = given.filter((type, at) => at === 0 || !typesEqual(type, given[at - 1] as Type));
  if (types.length < 2) return types[0];
  const kinds = new Set(types.map((type) => type.kind));
  const open = kinds.delete("dynamic");
  const [kind] = kinds;
  if (kinds.size === 1 && kind !== "string" && kind !== "number" && kind !== "bool") {
    return open ? DYNAMIC : unifyAlike(types);
  }
  if (kinds.has("object") && kinds.has("tuple")) return undefined;
  if (!open && kinds.size === 2) {
    const merged =
      (kinds.has("list") && kinds.has("tuple") && unifyWithStructures("list", types)) ||
      (kinds.has("map") && kinds.has("object") && unifyWithStructures("map", types));
    if (merged) return merged;
  }
  return [...new Set(types)].sort(byPreference).find((candidate) => acceptsAll(candidate, types));
}

function acceptsAll(candidate: Type, types: readonly Type[]): boolean {
  return types.every((type) => isConvertible(type, candidate));
}

function unifyAlike(types: readonly Type[]): Type | undefined {
  const first = types[0] as Type;
  if (first.kind === "tuple") return unifyTuples(first, types as readonly TupleType[]);
  if (first.kind === "object") return unifyObjects(first, types as readonly ObjectType[]);
  return isCollectionType(first) ? unifyAs(first.kind, types) : first;
}

function unifyAs(kind: CollectionType["kind"], types: readonly Type[]): Type | undefined {
  const element = unify(types.flatMap(memberTypes));
  return element && acceptsAll({ kind, element }, types) ? { kind, element } : undefined;
}

function unifyWithStructures(kind: "list" | "map", types: readonly Type[]): Type | undefined {
  const structures = unifyAs(
    kind,
    types.filter((type) => type.kind !== kind),
  );
  return (
    structures &&
    unifyAs(
      kind,
      types.map((type) => (type.kind === kind ? type : structures)),
    )
  );
}

function unifyTuples(first: TupleType, types: readonly TupleType[]): Type | undefined {
  if (types.some((type) => type.elements.length !== first.elements.length)) return unifyAs("list", types);
  const elements = first.elements.map((_, at) => unify(types.map((type) => type.elements[at] as Type)));
  return elements.every((element) => element !== undefined) ? tupleOf(elements) : undefined;
}

function unifyObjects(first: ObjectType, types: readonly ObjectType[]): Type | undefined {
  const names = [...first.attributes.keys()];
  const alike = types.every(
    ({ attributes }) => attributes.size === names.length && names.every((name) => attributes.has(name)),
  );
  if (!alike) return unifyAs("map", types);
  const attributes = new Map<string, Type>();
  for (const name of names) {
    const attribute = unify(types.map((type) => type.attributes.get(name) as Type));
    if (attribute === undefined) return undefined;
    attributes.set(name, attribute);
  }
  return objectOf(attributes);
}

const RANK: Readonly<Record<Type["kind"], number>> = {
  string: 0,
  number: 1,
  bool: 1,
  list: 2,
  set: 3,
  tuple: 4,
  map: 5,
  object: 6,
  dynamic: 7,
};

/** More general types first; the undecided type is the last resort. */
function byPreference(a: Type, b: Type): number {
  if (a.kind !== b.kind) return RANK[a.kind] - RANK[b.kind];
  const others = memberTypes(b);
  for (const [at, member] of memberTypes(a).entries()) {
    const order = byPreference(member, others[at] ?? member);
    if (order !== 0) return order;
  }
  return 0;
}
