// Terraform's protocol has no timeouts. Providers find them in a `timeouts` block, or in their private bytes.
import type { RemoteObject } from "../providers/provider.js";
import { attributeOf, withAttributes } from "../providers/schema-values.js";
import { nullValue, objectValue, stringValue, type Value } from "../values/value.js";
import type { Reporter } from "./reporter.js";

type Operation = "create" | "read" | "update" | "delete";

interface Timeout {
  readonly operation: Operation;
  readonly seconds: number;
}

/** Where the first SDK keeps its timeouts, in nanoseconds. */
const SDK_KEY = "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0";

/** Undefined when it is unset, and, with a warning, when this configuration or state cannot take it. */
export function usableTimeout(report: Reporter, object: Value, timeout: Timeout): Timeout | undefined {
  if (timeout.seconds <= 0) return undefined;
  const obstacle = obstacleTo(timeout.operation, object);
  if (obstacle) report.warn({ path: [], reason: `customTimeouts.${timeout.operation} has no effect. ${obstacle}` });
  return obstacle ? undefined : timeout;
}

function obstacleTo(operation: Operation, object: Value): string | undefined {
  const timeouts = attributeOf(object, "timeouts");
  if (timeouts.type.kind !== "object" || timeouts.type.attributes.get(operation)?.kind !== "string") {
    return `The provider has no ${operation} timeout for this type of resource.`;
  }
  return attributeOf(timeouts, operation).kind === "null"
    ? undefined
    : `The timeouts.${operation} input is used instead.`;
}

export function withTimeout(object: Value, { operation, seconds }: Timeout): Value {
  const given = attributeOf(object, "timeouts");
  const slots = given.type.kind === "object" ? [...given.type.attributes] : [];
  const block = given.kind === "null" ? objectValue(slots.map(([name, type]) => [name, nullValue(type)])) : given;
  return withAttributes(object, { timeouts: withAttributes(block, { [operation]: stringValue(`${seconds}s`) }) });
}

/** For a read or a delete, which have no configuration. The framework looks in the state, and the first SDK beside it. */
export function withStoredTimeout(object: RemoteObject, timeout: Timeout): RemoteObject {
  return { ...object, value: withTimeout(object.value, timeout), private: withPrivateTimeout(object.private, timeout) };
}

export function withPrivateTimeout(
  bytes: Uint8Array | undefined,
  { operation, seconds }: Timeout,
): Uint8Array | undefined {
  if (!bytes || !Buffer.from(bytes).includes(SDK_KEY)) return bytes;
  const data = JSON.parse(Buffer.from(bytes).toString());
  return Buffer.from(
    JSON.stringify({ ...data, [SDK_KEY]: { ...data[SDK_KEY], [operation]: Math.round(seconds * 1e9) } }),
  );
}

/** Takes a timeout out again, or the next plan would see it as a change. */
export function withTimeoutsOf(original: Value, object: RemoteObject): RemoteObject {
  return { ...object, value: withAttributes(object.value, { timeouts: attributeOf(original, "timeouts") }) };
}
