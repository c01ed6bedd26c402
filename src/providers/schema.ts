import type { Parameter } from "../hcl/scope.js";
import type { ObjectType, Type } from "../values/type.js";

interface Documented {
  readonly description?: string | undefined;
  readonly markdown?: boolean | undefined;
  readonly deprecated?: boolean | undefined;
}

export type Nesting = "single" | "group" | "list" | "set" | "map";

export interface AttributeSchema extends Documented {
  /** For a nested attribute, the type that its nesting implies. */
  readonly type: Type;
  /** Set for a nested attribute. Its block has attributes only. */
  readonly nested?: { readonly nesting: Exclude<Nesting, "group">; readonly block: BlockSchema } | undefined;
  readonly required?: boolean | undefined;
  readonly optional?: boolean | undefined;
  readonly computed?: boolean | undefined;
  readonly sensitive?: boolean | undefined;
  readonly writeOnly?: boolean | undefined;
}

export interface NestedBlockSchema {
  readonly nesting: Nesting;
  readonly block: BlockSchema;
  readonly minItems: number;
  /** Zero for no limit. */
  readonly maxItems: number;
}

export interface BlockSchema extends Documented {
  readonly attributes: ReadonlyMap<string, AttributeSchema>;
  readonly blocks: ReadonlyMap<string, NestedBlockSchema>;
  /** The type of an object that follows this schema. */
  readonly type: ObjectType;
}

export interface IdentitySchema {
  readonly version: number;
  /** `required` and `optional` here say what an import must give. */
  readonly block: BlockSchema;
}

export interface ResourceSchema {
  readonly version: number;
  readonly block: BlockSchema;
  readonly identity?: IdentitySchema | undefined;
}

export interface FunctionSchema {
  readonly parameters: readonly (Parameter & Documented)[];
  readonly variadic?: (Parameter & Documented) | undefined;
  readonly returns: Type;
  readonly summary?: string | undefined;
  readonly description?: string | undefined;
  readonly deprecation?: string | undefined;
}

/** The reading half of a map, so that a large provider's entries can be decoded on first use. */
export interface Catalog<T> {
  get(name: string): T | undefined;
  keys(): Iterable<string>;
}

export interface ProviderSchema {
  readonly config: BlockSchema;
  readonly meta?: BlockSchema | undefined;
  readonly managed: Catalog<ResourceSchema>;
  readonly data: Catalog<ResourceSchema>;
  readonly ephemeral: Catalog<ResourceSchema>;
  readonly functions: Catalog<FunctionSchema>;
  readonly capabilities: { readonly planDestroy: boolean; readonly moveResourceState: boolean };
}
