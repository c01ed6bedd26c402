import { distinct } from "../../config/attempt.js";
import { DiagnosticError, diagnosticsOf } from "../../diagnostics/diagnostic.js";
import type { Value } from "../../values/value.js";

/** A value, with the groups whose components must finish before it can be used. */
export interface Traced<T = Value> {
  readonly value: T;
  readonly waits: ReadonlySet<string>;
}

/** Like `Promise.all`, but lets everything end before it fails, and then fails with every error. */
export async function together<const T extends readonly unknown[]>(
  work: T,
): Promise<{ -readonly [At in keyof T]: Awaited<T[At]> }> {
  const outcomes = await Promise.allSettled(work);
  const failures = outcomes.filter((outcome) => outcome.status === "rejected");
  if (failures.length > 0) throw new DiagnosticError(distinct(failures.flatMap(({ reason }) => diagnosticsOf(reason))));
  return Promise.all(work);
}

export function waitsOf(parts: readonly Pick<Traced, "waits">[]): Set<string> {
  return new Set(parts.flatMap(({ waits }) => [...waits]));
}
