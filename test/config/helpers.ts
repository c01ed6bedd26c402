import { posix } from "node:path";
import { memoryFiles } from "../../src/config/files.js";
import { type LoadOptions, loadConfiguration } from "../../src/config/load.js";
import type { Diagnostic } from "../../src/diagnostics/diagnostic.js";
import { describePlace } from "../../src/diagnostics/source.js";
import { STRING } from "../../src/values/type.js";
import { stringValue, unknownValue } from "../../src/values/value.js";

const FUNCTIONS = new Map([
  [
    "lower",
    {
      parameters: [{ name: "text", type: STRING }],
      returns: STRING,
      call: ([text]) => stringValue(text.value.toLowerCase()),
    },
  ],
  ["timestamp", { parameters: [], returns: STRING, call: () => unknownValue(STRING) }],
]);

export type Files = string | Record<string, string>;

export function filesOf(files: Files) {
  return memoryFiles(new Map(Object.entries(typeof files === "string" ? { "main.tf": files } : files)));
}

export function load(files: Files, options: Partial<LoadOptions> = {}) {
  return loadConfiguration({
    files: filesOf(files),
    locateModule: async ({ callerDirectory, source }) => ({ directory: posix.join(callerDirectory, source) }),
    hostFor: () => "registry.opentofu.org",
    staticVariables: () => new Map(),
    functions: FUNCTIONS,
    ...options,
  });
}

export function line({ severity, summary, detail, range }: Diagnostic): string {
  return `${severity} at ${range ? describePlace(range) : "no place"}: ${summary}. ${detail ?? ""}`;
}

/** The tree of a configuration that must have no errors. */
export async function loadValid(files: Files, options: Partial<LoadOptions> = {}) {
  const { tree, diagnostics } = await load(files, options);
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  if (errors.length > 0) throw new Error(errors.map(line).join("\n"));
  return tree;
}

export async function problems(files: Files, options: Partial<LoadOptions> = {}): Promise<string[]> {
  return (await load(files, options)).diagnostics.map(line);
}
