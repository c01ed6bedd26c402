import type { MessageInitShape } from "@bufbuild/protobuf";
import type { RemoteObject } from "../lifecycle/model.js";
import { refreshObject } from "../lifecycle/read.js";
import { withDrift } from "./drift.js";
import type { ObjectResponseSchema, ReadRequest } from "./generated/pulumi_pb.js";
import { fromStruct, toStruct } from "./properties.js";
import { importById, type Resource, restore, savedOutputs, withSecretsOf } from "./resource-state.js";
import { usableTimeout, withStoredTimeout, withTimeoutsOf } from "./timeouts.js";
import { toInputs } from "./to-pulumi.js";

/** With no ID and no properties at all, not even empty ones. */
const NOT_FOUND = {};

/** Refreshes a resource that the stack has, and imports any other. The ID stays the one that Pulumi knows it by. */
export async function read(
  resource: Resource,
  request: ReadRequest,
): Promise<MessageInitShape<typeof ObjectResponseSchema>> {
  const { shape } = resource;
  const known = (await restore(resource, request.properties))?.object;
  const object = known ? await refresh(resource, known, request.timeout) : await importById(resource, request.id);
  if (!object) return NOT_FOUND;
  const inputs = known
    ? withDrift(shape, fromStruct(request.inputs), known.value, object.value)
    : toInputs(shape, object.value);
  return { id: request.id, properties: toStruct(savedOutputs(resource, object)), inputs: toStruct(inputs) };
}

async function refresh({ type, report }: Resource, known: RemoteObject, seconds: number): Promise<RemoteObject | null> {
  const timeout = usableTimeout(report, known.value, { operation: "read", seconds });
  const sent = timeout ? withStoredTimeout(known, timeout) : known;
  const { object } = report.accept(await refreshObject(type, sent));
  if (!object || !timeout) return object && withSecretsOf(object, known.value);
  const isEchoed = object.private && sent.private && Buffer.compare(object.private, sent.private) === 0;
  return withSecretsOf(
    withTimeoutsOf(known.value, isEchoed ? { ...object, private: known.private } : object),
    known.value,
  );
}
