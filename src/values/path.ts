import type { Value } from "./value.js";

export type PathStep =
  | { readonly kind: "attribute"; readonly name: string }
  /** A number for a list or tuple, a string for a map, the element itself for a set. */
  | { readonly kind: "index"; readonly key: Value };

/** A place inside a value. */
export type Path = readonly PathStep[];
