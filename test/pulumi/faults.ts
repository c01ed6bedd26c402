// The providers in test/go/faults, and the folder that they take for a cloud.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { tools } from "../support/tools.js";

export const FLAVOURS = [
  { flavour: "SDKv2", path: tools.sdkFaults },
  { flavour: "the framework", path: tools.frameworkFaults },
];

export function faultsPackage(path: string) {
  return { name: "faults", version: "0.0.0", parameter: { path } };
}

/** The calls of one kind that the provider has logged about an object. */
export function callsTo(folder: string, call: string, name: string) {
  const path = join(folder, "calls");
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line)).filter((each) => each.call === call && each.name === name);
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
