import type { InstanceAddress } from "../config/addresses.js";
import { hasErrors } from "../diagnostics/diagnostic.js";
import type { Reply } from "../providers/provider.js";
import { deepMarks, isMapping, isSequence, type Value } from "../values/value.js";
import type { Activity, ObjectLabel } from "./events.js";
import type { Runtime } from "./runtime.js";

interface Subject {
  readonly address: InstanceAddress;
  readonly deposed?: string | undefined;
}

/** Give it a value that has its marks, so that a sensitive one is passed over. */
export function labelOf(object: Value | undefined): ObjectLabel | undefined {
  if (object?.kind !== "object" || object.marks) return undefined;
  for (const key of ["id", "name"]) {
    const attribute = object.entries.get(key);
    if (attribute?.kind !== "string" || attribute.marks) continue;
    // Providers often build an id out of arguments.
    return holdsSecretIn(object, attribute.value) ? undefined : { key, value: attribute.value };
  }
  return undefined;
}

/** Whether some sensitive string inside a value occurs in the text. */
function holdsSecretIn(value: Value, text: string, sensitive = value.marks !== 0): boolean {
  if (value.kind === "string") return sensitive && value.value !== "" && text.includes(value.value);
  if (!sensitive && !deepMarks(value)) return false;
  const children = isSequence(value) ? value.items : isMapping(value) ? [...value.entries.values()] : [];
  return children.some((child) => holdsSecretIn(child, text, sensitive || child.marks !== 0));
}

/** Reports that something is being done to an object. Call the result when that has ended. */
export function announce(
  { onProgress }: Runtime,
  activity: Activity,
  { address, deposed }: Subject,
  label?: ObjectLabel,
): (reply: Reply | "failed", result?: Value) => void {
  const started = performance.now();
  onProgress({ kind: "started", activity, address, deposed, label });
  return (reply, result) => {
    const [failed, milliseconds] = [reply === "failed" || hasErrors(reply.diagnostics), performance.now() - started];
    onProgress({ kind: "finished", activity, address, deposed, label: labelOf(result), failed, milliseconds });
  };
}
