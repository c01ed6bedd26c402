import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { applyObject } from "../../src/lifecycle/apply.js";
import { openEphemeral } from "../../src/lifecycle/ephemeral.js";
import { importObject } from "../../src/lifecycle/import.js";
import { planDelete } from "../../src/lifecycle/plan.js";
import { readData, refreshObject } from "../../src/lifecycle/read.js";
import { upgradeObject } from "../../src/lifecycle/upgrade.js";
import { formatPath } from "../../src/values/path.js";
import { stringValue } from "../../src/values/value.js";
import { describeWith } from "../support/tools.js";
import { converge, objectFor, openPool, plain, plan, stored, temporaryFolder, typeFrom, UNKNOWN } from "./support.js";

describeWith(["providers"], "real providers", () => {
  test("null_resource goes from creation to deletion", async () => {
    const type = await typeFrom(openPool(), "null", "null_resource");
    const created = await converge(type, null, { triggers: { a: "é" } });
    expect((await upgradeObject(type, stored(type, created))).object?.value).toEqual(created.value);
    expect((await plan(type, created, { triggers: { a: "é" } })).change?.action).toBe("no-op");
    const { change } = await plan(type, created, { triggers: { a: UNKNOWN } });
    expect([change?.action, change?.replacePaths.map(formatPath)]).toEqual(["replace", [".triggers"]]);
    expect(plain(change?.planned.value)).toEqual({ id: UNKNOWN, triggers: { a: UNKNOWN } });
    expect((await planDelete(type, created)).diagnostics).toEqual([]);
    expect(await applyObject(type, { prior: created, planned: null })).toMatchObject({ object: null, diagnostics: [] });
  });

  test("large objects pass in both directions at once", async () => {
    const type = await typeFrom(openPool(), "null", "null_resource");
    const triggers = { text: "x".repeat(6_000_000) };
    const objects = await Promise.all([1, 2, 3].map(() => converge(type, null, { triggers })));
    for (const { value } of objects) expect(plain(value)).toMatchObject({ triggers });
  });

  test("a validation error names its attribute", async () => {
    const type = await typeFrom(openPool(), "random", "random_string");
    const { diagnostics } = await plan(type, null, { length: 0 });
    expect(diagnostics.map(({ path }) => path && formatPath(path))).toContain(".length");
  });

  test("an object is imported, and one from an older schema upgraded", async () => {
    const type = await typeFrom(openPool(), "random", "random_string");
    expect(plain((await importObject(type, { id: "abc" })).object?.value)).toMatchObject({ result: "abc", length: 3 });
    const old = { schemaVersion: 1, attributes: '{"id":"a","result":"a","length":1,"number":false}' };
    expect(plain((await upgradeObject(type, old)).object?.value)).toMatchObject({ numeric: false });
  });

  test("providers run in the given folder, and a refresh finds an object gone", async () => {
    const directory = temporaryFolder();
    const pool = openPool({ directory });
    const type = await typeFrom(pool, "local", "local_file");
    const file = await converge(type, null, { filename: "a.txt", content: "hello" });
    expect(readFileSync(join(directory, "a.txt"), "utf8")).toBe("hello");
    const data = await typeFrom(pool, "local", "local_file", { mode: "data" });
    const read = await readData(data, objectFor(data.schema.block, { filename: "a.txt" }));
    expect(plain(read.value)).toMatchObject({ content: "hello" });
    rmSync(join(directory, "a.txt"));
    expect(await refreshObject(type, file)).toEqual({ object: null, diagnostics: [] });
    expect(existsSync(join(directory, "a.txt"))).toBe(false);
  });

  test("an ephemeral resource opens and closes", async () => {
    const type = await typeFrom(openPool(), "tls", "tls_private_key", { mode: "ephemeral" });
    const opened = await openEphemeral(type, objectFor(type.schema.block, { algorithm: "ED25519" }));
    expect(plain(opened.value)).toMatchObject({ private_key_pem: expect.stringContaining("PRIVATE KEY") });
    expect(await opened.close()).toEqual([]);
  });

  test("a function answers, or names the argument at fault", async () => {
    const provider = await openPool().unconfigured("time");
    const { result } = await provider.callFunction("rfc3339_parse", [stringValue("2024-02-29T00:00:00Z")]);
    expect(plain(result)).toMatchObject({ year: 2024, month: 2 });
    expect((await provider.callFunction("rfc3339_parse", [stringValue("soon")])).error?.argument).toBe(0);
  });

  test("stopping ends a long call with the provider's own answer, and later work gets a new process", async () => {
    const pool = openPool();
    const type = await typeFrom(pool, "time", "time_sleep");
    const { change } = await plan(type, null, { create_duration: "10m" });
    let answered = false;
    const applying = applyObject(type, { prior: null, planned: change?.planned ?? null, config: change?.config });
    void applying.then(() => {
      answered = true;
    });
    // The request to stop can overtake the call.
    while (!answered) await pool.stop();
    expect(await applying).toMatchObject({ object: null, outcomeUnknown: false, diagnostics: [{ severity: "error" }] });
    expect((await typeFrom(pool, "time", "time_sleep")).provider).not.toBe(type.provider);
  });
});
