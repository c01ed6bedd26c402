import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { Runtime } from "../../evaluate/runtime.js";
import { attributeOf } from "../../providers/schema-values.js";
import { isSequence, type Value } from "../../values/value.js";

/** One run of one provisioner. */
export interface Task extends Pick<Runtime, "directory" | "environment" | "signal"> {
  /** Wholly known. */
  readonly config: Value;
  /** Shows a line of progress or of a command's output. */
  print(line: string): void;
}

/** The work failed. The message never quotes a provisioner's arguments; `particulars` may. */
export class ProvisionerError extends Error {
  override readonly name = "ProvisionerError";
  readonly particulars: string | undefined;

  constructor(message: string, particulars?: string) {
    super(message);
    this.particulars = particulars;
  }
}

/** For a `catch`: explains an error from the system, whose message may hold a path. */
export function failedTo(action: string): (cause: Error) => never {
  return (cause) => {
    throw cause instanceof ProvisionerError ? cause : new ProvisionerError(`Could not ${action}.`, cause.message);
  };
}

/** Undefined for null. */
export function textArgument(config: Value, name: string): string | undefined {
  const value = attributeOf(config, name);
  return value.kind === "string" ? value.value : undefined;
}

export function flagArgument(config: Value, name: string): boolean | undefined {
  const value = attributeOf(config, name);
  return value.kind === "bool" ? value.value : undefined;
}

export function listArgument(config: Value, name: string): string[] | undefined {
  const list = attributeOf(config, name);
  if (!isSequence(list)) return undefined;
  return list.items.map((item) => {
    if (item.kind === "string") return item.value;
    throw new ProvisionerError(`An item of ${name} is null.`);
  });
}

const KEPT_OUTPUT = 8192;

/** Prints a command's output line by line. The result gives its last part, for an error message. */
export function relayOutput(streams: readonly Readable[], { print }: Task): () => string {
  let tail = "";
  for (const input of streams) {
    createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY }).on("line", (line) => {
      tail = `${tail}\n${line}`.slice(-KEPT_OUTPUT);
      print(line);
    });
  }
  return () => (tail === "" ? "It printed nothing." : `Output:${tail}`);
}

export function describeExit(status: unknown, signal: unknown): string {
  if (typeof status === "number") return `exited with status ${status}`;
  return signal ? `was ended by ${signal}` : "lost its connection before it exited";
}
