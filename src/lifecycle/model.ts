import type { Provider, RemoteObject, ResourceCall } from "../providers/provider.js";
import type { ResourceSchema } from "../providers/schema.js";
import { unmarkDeep } from "../values/marks.js";

export type { RemoteObject } from "../providers/provider.js";

/** A resource type of one configured provider. */
export interface ResourceType extends ResourceCall {
  readonly provider: Provider;
  readonly schema: ResourceSchema;
}

export function unmarked(object: RemoteObject): RemoteObject {
  const value = unmarkDeep(object.value);
  return value === object.value ? object : { ...object, value };
}
