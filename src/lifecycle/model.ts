import type { Provider, ResourceCall } from "../providers/provider.js";
import type { ResourceSchema } from "../providers/schema.js";

export type { RemoteObject } from "../providers/provider.js";

/** A resource type of one configured provider. */
export interface ResourceType extends ResourceCall {
  readonly provider: Provider;
  readonly schema: ResourceSchema;
}
