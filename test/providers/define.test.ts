import { once } from "node:events";
import { describe, expect, test, vi } from "vitest";
import { applyObject } from "../../src/lifecycle/apply.js";
import { importObject } from "../../src/lifecycle/import.js";
import { readData, refreshObject } from "../../src/lifecycle/read.js";
import { upgradeObject } from "../../src/lifecycle/upgrade.js";
import { defineProvider } from "../../src/providers/define/define.js";
import type { InProcessLocation } from "../../src/providers/location.js";
import type { Reply } from "../../src/providers/provider.js";
import { numberValue } from "../../src/values/value.js";
import { attempt, converge, objectFor, openPool, plain, plan, typeFrom, UNKNOWN } from "./support.js";

const SCHEMA = {
  name: { type: "string", forcesReplacement: true },
  size: { type: "number", default: 1 },
  ports: { type: { set: "number" }, optional: true },
  extra: { type: "any", optional: true },
  zone: { type: "string", optional: true, computed: true, stable: true },
  id: { type: "string", computed: true, stable: true },
  revision: { type: "number", computed: true },
} as const;

const THING = {
  schema: SCHEMA,
  create: () => ({ id: "i", revision: 1, zone: "z" }),
  read: () => ({}),
  update: (_inputs, prior) => ({ revision: prior.revision + 1 }),
  delete: () => {},
};
const CREATED = { name: "a", size: 1, zone: "z", id: "i", revision: 1 };

const poolFor = (definition: InProcessLocation) => openPool({ locate: () => definition });
const thingWith = (changes = {}) =>
  typeFrom(poolFor(defineProvider().resource("thing", { ...THING, ...changes })), "p", "thing");
const words = ({ diagnostics }: Reply) => diagnostics.map(({ summary, detail }) => `${summary} ${detail}`).join();

describe("a defined resource", () => {
  test.each([
    ["stays", {}, "no-op", {}],
    ["stays when a default is spelt out", { size: 1 }, "no-op", {}],
    ["updates, keeping what is stable", { size: 2 }, "update", { size: 2, revision: UNKNOWN }],
    [
      "lets the configuration set an optional computed value",
      { zone: "y" },
      "update",
      { zone: "y", revision: UNKNOWN },
    ],
    ["is replaced", { name: "b" }, "replace", { name: "b", id: UNKNOWN, revision: UNKNOWN, zone: UNKNOWN }],
  ])("%s", async (_name, config, action, after) => {
    const type = await thingWith();
    const { change } = await plan(type, await converge(type, null, { name: "a" }), { name: "a", ...config });
    expect([change?.action, plain(change?.planned.value)]).toEqual([action, { ...CREATED, ...after }]);
  });

  test("returns to a default, and is replaced for that if it cannot update", async () => {
    const type = await thingWith({ update: undefined });
    const { change } = await plan(type, await converge(type, null, { name: "a", size: 5 }), { name: "a" });
    expect([change?.action, plain(change?.planned.value)]).toMatchObject(["replace", { size: 1 }]);
  });

  test("gets plain inputs", async () => {
    const create = vi.fn(THING.create);
    await converge(await thingWith({ create }), null, { name: "a", ports: [2, 1], extra: { a: [0.1, null] } });
    expect(create.mock.calls[0][0]).toEqual({
      name: "a",
      size: 1,
      ports: [1, 2],
      extra: { a: [0.1, null] },
      zone: null,
    });
  });

  test.each([
    ["a null element", { name: "a", ports: [null] }, /"ports" must not hold a null/],
    ["a missing argument", {}, /"name" is required/],
    ["a computed attribute", { name: "a", id: "x" }, /"id" is read-only/],
    ["what validate throws at", { name: "bad" }, /no good/],
  ])("refuses %s", async (_name, config, message) => {
    const validate = ({ name }) => {
      if (name === "bad") throw new Error("no good");
    };
    expect(words(await plan(await thingWith({ validate }), null, config))).toMatch(message);
  });

  test.each([
    ["stores nothing when create throws", () => Promise.reject(new Error("no", { cause: "why" })), null, /no why/],
    [
      "stores what was kept",
      (_inputs, { keep }) => {
        keep({ id: "half" });
        throw new Error("no");
      },
      { name: "a", size: 1, id: "half" },
      /no/,
    ],
    [
      "stores the rest of a result with a wrong type",
      () => ({ id: "i", revision: "hush" }),
      { name: "a", size: 1, id: "i" },
      /^(?!.*hush).*"revision" must be of type number/,
    ],
  ])("%s", async (_name, create, kept, message) => {
    const result = await attempt(await thingWith({ create }), null, { name: "a" });
    expect(plain(result.object?.value)).toEqual(kept);
    expect(words(result)).toMatch(message);
  });

  test("a failed update stores only the changes that it kept", async () => {
    const update = ({ size }, _prior, { keep }) => {
      keep({ size });
      throw new Error("no");
    };
    const type = await thingWith({ update });
    const result = await attempt(type, await converge(type, null, { name: "a" }), { name: "a", size: 2, ports: [1] });
    expect(plain(result.object?.value)).toEqual({ ...CREATED, size: 2 });
  });

  test("a failed delete keeps the object", async () => {
    const type = await thingWith({ delete: () => Promise.reject(new Error("no")) });
    const prior = await converge(type, null, { name: "a" });
    expect(plain((await applyObject(type, { prior, planned: null })).object?.value)).toEqual(CREATED);
  });

  test.each([
    ["lays what it saw over the state", { size: 3, zone: null }, { name: "a", size: 3, id: "i", revision: 1 }, 0],
    ["says that the object is gone", null, null, 0],
    ["that forgets to return is no deletion", undefined, CREATED, 1],
  ])("a read %s", async (_name, returned, expected, errors) => {
    const type = await thingWith({ read: () => returned });
    const { object, diagnostics } = await refreshObject(type, await converge(type, null, { name: "a" }));
    expect([plain(object?.value), diagnostics.length]).toEqual([expected, errors]);
  });

  test("is imported", async () => {
    const type = await thingWith({ import: (id) => (id === "i" ? CREATED : null) });
    expect(plain((await importObject(type, { id: "i" })).object?.value)).toEqual(CREATED);
    expect(words(await importObject(type, { id: "x" }))).toContain('no thing with the id "x"');
  });

  test("is upgraded", async () => {
    const type = await thingWith({
      version: 2,
      upgrade: ({ count }, version) => ({ ...CREATED, size: count + version }),
    });
    const { object } = await upgradeObject(type, { schemaVersion: 1, attributes: '{"count":4}' });
    expect(plain(object?.value)).toEqual({ ...CREATED, size: 5 });
  });

  test("hears of an interrupt", async () => {
    const create = async (_inputs, { signal }) => {
      await Promise.all([once(signal, "abort"), type.provider.stop()]);
      signal.throwIfAborted();
    };
    const type = await thingWith({ create });
    expect(words(await attempt(type, null, { name: "a" }))).toContain("aborted");
  });
});

describe("a defined provider", () => {
  const definition = (close = () => {}) =>
    defineProvider({
      schema: { region: { type: "string", default: "north" } },
      configure: ({ region }) => region.toUpperCase(),
      close,
    })
      .dataSource("where", {
        schema: { region: { type: "string", computed: true } },
        read: (_inputs, { client }) => ({ region: client }),
      })
      .function("double", { parameters: [{ name: "n", type: "number" }], returns: "number", call: (n) => n * 2 });

  const where = async (pool, settings, allowDeferral = false) => {
    const type = await typeFrom(pool, "p", "where", { mode: "data", settings });
    return readData({ ...type, allowDeferral }, objectFor(type.schema.block));
  };

  test("has a client for each configuration, and closes each", async () => {
    const close = vi.fn();
    const pool = poolFor(definition(close));
    expect(plain((await where(pool, {})).value)).toEqual({ region: "NORTH" });
    expect(plain((await where(pool, { region: "south" })).value)).toEqual({ region: "SOUTH" });
    await pool.close();
    expect(close.mock.calls).toEqual([["NORTH"], ["SOUTH"]]);
  });

  test("with an unknown configuration defers, or says why it cannot read", async () => {
    const pool = poolFor(definition());
    expect((await where(pool, { region: UNKNOWN }, true)).deferred).toBe("provider_config_unknown");
    expect(words(await where(pool, { region: UNKNOWN }))).toContain("not known until apply");
  });

  test("has functions", async () => {
    const provider = await poolFor(definition()).unconfigured("p");
    expect(plain((await provider.callFunction("double", [numberValue(2)])).result)).toBe(4);
  });

  test.each([
    [{ schema: { a: { type: "string", sensitiv: true } } }, /Did you mean "sensitive"/],
    [{ schema: { a: { type: "text" } } }, /thing.a has no valid type/],
    [{ schema: { a: { type: "number", default: "1" } } }, /default of thing.a must be of type number/],
    [{ schema: { a: { type: { list: "any" } } } }, /"any" inside a list/],
    [{ delete: undefined }, /needs a delete function/],
  ])("refuses the definition %j", (changes, message) => {
    expect(() => defineProvider().resource("thing", { ...THING, ...changes })).toThrow(message);
  });
});
