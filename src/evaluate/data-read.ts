import { readData } from "../lifecycle/read.js";
import type { ProviderDeferral } from "../providers/provider.js";
import type { Value } from "../values/value.js";
import { announce } from "./activity.js";
import type { BoundType, ResourceInstance } from "./resource-instance.js";

/** Reads a data source whose configuration is wholly known. Throws if the read fails. */
export async function readDataSource(
  instance: ResourceInstance,
  type: BoundType,
  config: Value,
): Promise<{ readonly value?: Value | undefined; readonly deferred?: ProviderDeferral | undefined }> {
  const finished = announce(instance.frame.evaluator.runtime, "read", instance);
  const reply = await readData(type, config);
  const value = reply.value && instance.marked(reply.value, config);
  finished(reply, value);
  return { value, deferred: instance.accept(reply).deferred };
}
