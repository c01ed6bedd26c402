import { sortedByKey } from "./text.js";

export interface PrimitiveType {
  readonly kind: "string" | "number" | "bool";
}

/** Stands for a type that is not decided yet; `any` in a type constraint. */
export interface DynamicType {
  readonly kind: "dynamic";
}

export interface CollectionType {
  readonly kind: "list" | "set" | "map";
  readonly element: Type;
}

export interface TupleType {
  readonly kind: "tuple";
  readonly elements: readonly Type[];
}

export interface ObjectType {
  readonly kind: "object";
  /** Sorted by name. */
  readonly attributes: ReadonlyMap<string, Type>;
  /** Attributes that conversion may fill with null. Only type constraints have any. */
  readonly optional?: ReadonlySet<string>;
}

export type Type = PrimitiveType | DynamicType | CollectionType | TupleType | ObjectType;

export const STRING: PrimitiveType = { kind: "string" };
export const NUMBER: PrimitiveType = { kind: "number" };
export const BOOL: PrimitiveType = { kind: "bool" };
export const DYNAMIC: DynamicType = { kind: "dynamic" };

export function listOf(element: Type): CollectionType {
  return { kind: "list", element };
}

export function setOf(element: Type): CollectionType {
  return { kind: "set", element };
}

export function mapOf(element: Type): CollectionType {
  return { kind: "map", element };
}

export function tupleOf(elements: readonly Type[]): TupleType {
  return { kind: "tuple", elements };
}

export function objectOf(attributes: Iterable<readonly [string, Type]>, optional?: ReadonlySet<string>): ObjectType {
  const type: ObjectType = { kind: "object", attributes: sortedByKey(attributes) };
  return optional?.size ? { ...type, optional } : type;
}

export function isPrimitiveType(type: Type): type is PrimitiveType {
  return type.kind === "string" || type.kind === "number" || type.kind === "bool";
}

export function isCollectionType(type: Type): type is CollectionType {
  return type.kind === "list" || type.kind === "set" || type.kind === "map";
}

/** The types directly inside a type. */
export function memberTypes(type: Type): readonly Type[] {
  if (isCollectionType(type)) return [type.element];
  if (type.kind === "tuple") return type.elements;
  return type.kind === "object" ? [...type.attributes.values()] : [];
}

/** Remembers an answer for as long as its type lives. */
export function perType<K extends Type, T>(compute: (type: K) => T): (type: K) => T {
  const answers = new WeakMap<K, T>();
  return (type: K): T => {
    let answer = answers.get(type);
    if (answer === undefined) {
      answer = compute(type);
      answers.set(type, answer);
    }
    return answer;
  };
}

/** How many collections lie one inside another. */
export function nestingOf(type: Type): number {
  if (isPrimitiveType(type) || type.kind === "dynamic") return 0;
  return isSmallAndFlat(type) ? 1 : collectionNesting(type);
}

const FEW_ATTRIBUTES = 16;

/** Most objects are, and are soon dropped. Remembering their types would keep those alive for longer. */
function isSmallAndFlat(type: Type): boolean {
  return type.kind === "object" && type.attributes.size <= FEW_ATTRIBUTES && memberTypes(type).every(isPrimitiveType);
}

const collectionNesting: (type: Type) => number = perType(
  (type: Type): number => 1 + memberTypes(type).reduce((deepest, member) => Math.max(deepest, nestingOf(member)), 0),
);

export const hasDynamic: (type: Type) => boolean = perType(
  (type: Type): boolean => type.kind === "dynamic" || memberTypes(type).some(hasDynamic),
);

const hasOptional: (type: Type) => boolean = perType(
  (type: Type): boolean =>
    (type.kind === "object" && type.optional !== undefined) || memberTypes(type).some(hasOptional),
);

/** The type that a value has once it meets a constraint. */
export const withoutOptional: (type: Type) => Type = perType((type: Type): Type => {
  if (!hasOptional(type)) return type;
  if (isCollectionType(type)) return { kind: type.kind, element: withoutOptional(type.element) };
  if (type.kind !== "object") return tupleOf(memberTypes(type).map(withoutOptional));
  return objectOf([...type.attributes].map(([name, attribute]) => [name, withoutOptional(attribute)]));
});
