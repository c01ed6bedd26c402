import { type Expansion, eachScope } from "../../evaluate/expansion.js";
import type { Scope } from "../../hcl/scope.js";
import { STRING } from "../../values/type.js";
import { stringValue, unknownValue } from "../../values/value.js";
import type { Traced } from "./traced.js";

/** The instances of a block. */
export interface Keys extends Expansion, Pick<Traced, "waits"> {
  /** Whether `each.value` is the key, which may be known even when the keys are not. */
  readonly ofSet: boolean;
}

/** Which instance of a block an expression is evaluated for. A key that is left out stands for any. */
export interface Each {
  readonly keys: Keys;
  readonly key: string | undefined;
}

/** Empty while the keys are unknown. */
export function keyList({ instances }: Keys): (string | undefined)[] {
  return Array.from(instances?.keys() ?? [], (key) => key?.toString());
}

export function withEach(scope: Scope, each: Each | undefined): Scope {
  if (each?.keys.kind !== "for_each") return scope;
  const key = each.key === undefined ? unknownValue(STRING) : stringValue(each.key);
  return eachScope(scope, key, each.keys.instances?.get(each.key) ?? (each.keys.ofSet ? key : unknownValue()));
}
