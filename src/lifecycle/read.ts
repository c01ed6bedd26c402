import { hasErrors } from "../diagnostics/diagnostic.js";
import type { ObjectReply, ValueReply } from "../providers/provider.js";
import { redacted } from "../providers/redact.js";
import type { BlockSchema } from "../providers/schema.js";
import { unmarkDeep } from "../values/marks.js";
import { unknownValue, type Value } from "../values/value.js";
import { gather, providerFault, providerFaults } from "./faults.js";
import { type RemoteObject, type ResourceType, unmarked } from "./model.js";
import { proposedObject } from "./proposed.js";
import { storageFaults, unknownParts, withEmptyBlocks } from "./returned.js";

const INVALID_READ = "Provider produced an invalid object";

/** The object is null only when it is known to be gone. After an error or a deferral it is the one given. */
export async function refreshObject(type: ResourceType, marked: RemoteObject): Promise<ObjectReply> {
  const known = unmarked(marked);
  const reply = await type.provider.read(type, known);
  const diagnostics = gather(type, redacted(reply, type.schema.block, marked.value, reply.object?.value));
  if (hasErrors(diagnostics)) return { object: known, diagnostics };
  if (reply.deferred) return { object: known, deferred: reply.deferred, diagnostics };
  if (!reply.object) return { object: null, diagnostics };
  const faults = storageFaults(type, INVALID_READ, reply.object.value);
  if (faults.length > 0) return { object: known, diagnostics: [...diagnostics, ...faults] };
  const value = withEmptyBlocks(type.schema.block, reply.object.value);
  return {
    object: { value, private: reply.object.private, identity: reply.object.identity ?? known.identity },
    diagnostics,
  };
}

/** Validates first. A deferred read gives `plannedData`. */
export async function readData(type: ResourceType, marked: Value): Promise<ValueReply> {
  const config = unmarkDeep(marked);
  const validation = await type.provider.validateResource("data", type.name, config);
  if (hasErrors(validation.diagnostics)) return redacted(validation, type.schema.block, marked);
  const reply = await type.provider.readData(type, config);
  const result = checkedResult(type, config, { ...reply, diagnostics: gather(type, reply, validation.diagnostics) });
  return redacted(result, type.schema.block, marked, reply.value);
}

/** The answer to a read of a data source or the opening of an ephemeral resource, if it can be used. */
export function checkedResult(
  type: ResourceType,
  config: Value,
  { value, deferred, diagnostics }: ValueReply,
): ValueReply {
  if (hasErrors(diagnostics)) return { diagnostics };
  if (deferred) return { value: plannedData(type.schema.block, config), deferred, diagnostics };
  const faults =
    !value || value.kind === "null"
      ? [providerFault(type, INVALID_READ, "It returned neither a result nor an error.")]
      : providerFaults(type, INVALID_READ, unknownParts(value));
  return faults.length > 0 ? { diagnostics: [...diagnostics, ...faults] } : { value, diagnostics };
}

/** What is certain of a read that has to wait: the configuration, with the rest unknown. Marks are kept. */
export function plannedData(block: BlockSchema, config: Value): Value {
  return proposedObject(block, unknownValue(block.type), config);
}
