import { applyObject } from "../lifecycle/apply.js";
import type { RemoteObject } from "../lifecycle/model.js";
import { planDelete } from "../lifecycle/plan.js";
import { refreshObject } from "../lifecycle/read.js";
import { nullValue } from "../values/value.js";
import type { DeleteRequest } from "./generated/pulumi_pb.js";
import { importById, type Resource, restore } from "./resource-state.js";
import { usableTimeout, withPrivateTimeout, withStoredTimeout } from "./timeouts.js";

export async function remove(resource: Resource, request: DeleteRequest): Promise<void> {
  const { type, report } = resource;
  const object = await doomedObject(resource, request);
  if (!object) return;
  const timeout = usableTimeout(report, object.value, { operation: "delete", seconds: request.timeout });
  const prior = timeout ? withStoredTimeout(object, timeout) : object;
  const plan = report.accept(await planDelete(type, prior));
  const planned = {
    value: nullValue(type.schema.block.type),
    private: timeout ? withPrivateTimeout(plan.private, timeout) : plan.private,
  };
  resource.failIfCancelled();
  report.accept(await applyObject(type, { prior, planned }));
}

/** Null when it is gone already. */
async function doomedObject(resource: Resource, { id, properties }: DeleteRequest): Promise<RemoteObject | null> {
  const stored = await restore(resource, properties);
  if (!stored) return importById(resource, id);
  // A half-made object that cannot be read comes back as it was, and its delete is tried anyway.
  return stored.partial ? (await refreshObject(resource.type, stored.object)).object : stored.object;
}
