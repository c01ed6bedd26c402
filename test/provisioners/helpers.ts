import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { runProvisioners } from "../../src/apply/provisioners/run.js";
import { childScope, EMPTY_SCOPE } from "../../src/hcl/scope.js";
import { EPHEMERAL, objectValue, SENSITIVE, stringValue, unknownValue, withMarks } from "../../src/values/value.js";
import { line, loadValid } from "../config/helpers.js";

const SELF = objectValue([
  ["id", stringValue("thing-1")],
  ["pending", unknownValue()],
  ["sensitive", withMarks(stringValue("hunter2"), SENSITIVE)],
  ["ephemeral", withMarks(stringValue("hunter2"), EPHEMERAL)],
]);

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "provision "));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Runs provisioners, given in JSON syntax. The run is interrupted when a line matches `stopAt`. */
export async function provision(
  provisioner: object[],
  { connection = undefined, when = "create", directory = scratchFolder(), environment = {}, stopAt = undefined } = {},
) {
  const text = JSON.stringify({ resource: { a_b: { c: { connection, provisioner } } } });
  const resource = (await loadValid({ "main.tf.json": text })).module.resources.get("a_b.c");
  const controller = new AbortController();
  const events = [];
  const diagnostics = await runProvisioners({
    provisioners: resource.provisioners,
    when,
    address: { module: [], mode: "managed", type: "a_b", name: "c", key: undefined },
    scope: childScope(EMPTY_SCOPE, new Map([["self", SELF]])),
    runtime: {
      directory,
      environment: { PATH: process.env.PATH, ...environment },
      signal: controller.signal,
      onProgress(event) {
        events.push(event);
        if (stopAt?.test(event.line)) controller.abort();
      },
    },
  });
  const lines = events.flatMap((event) => event.line ?? []);
  const output = lines.filter((text) => !/^(Executing|Connect)/.test(text));
  return { events, lines, output, errors: diagnostics.map(line) };
}
