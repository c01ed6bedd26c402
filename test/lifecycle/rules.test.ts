import { describe, expect, test } from "vitest";
import { incompatibilities } from "../../src/lifecycle/compatible.js";
import { ignoringConfig } from "../../src/lifecycle/ignore.js";
import { proposedObject } from "../../src/lifecycle/proposed.js";
import { plannedData } from "../../src/lifecycle/read.js";
import { planProblems } from "../../src/lifecycle/valid-plan.js";
import { markSensitiveAttributes, withAttributes } from "../../src/providers/schema-values.js";
import { markedPaths } from "../../src/values/marks.js";
import { attributeStep, formatPath, indexStep } from "../../src/values/path.js";
import { STRING } from "../../src/values/type.js";
import { SENSITIVE, unknownValue } from "../../src/values/value.js";
import { objectFor, plain, UNKNOWN } from "../providers/support.js";
import { THING } from "./fake.js";

const thing = (data: object) => objectFor(THING, data);
const port = (number: unknown, label?: string) => (label ? { port: number, label } : { port: number });

describe("the proposed object", () => {
  test.each([
    ["keeps a computed attribute", { id: "i" }, {}, { id: "i" }],
    ["keeps an optional and computed one that is not set", { size: 2 }, {}, { size: 2 }],
    ["prefers the configuration", { size: 2 }, { size: 3 }, { size: 3 }],
    ["drops an optional one that is no longer set", { name: "n" }, {}, {}],
    ["passes on an unknown", { size: 2 }, { size: UNKNOWN }, { size: UNKNOWN }],
    ["goes into a nested attribute", { listener: port(1, "a") }, { listener: port(2) }, { listener: port(2, "a") }],
    ["drops a computed nested attribute that had been configured", { listener: port(1, "a") }, {}, {}],
    ["keeps one that the provider chose", { listener: { label: "a" } }, {}, { listener: { label: "a" } }],
    [
      "pairs a list by position",
      { step: [port(1, "a")] },
      { step: [port(2), port(1)] },
      { step: [port(2, "a"), port(1)] },
    ],
    [
      "pairs a map by key",
      { routes: { x: port(1, "a") } },
      { routes: { x: port(2), y: port(1) } },
      { routes: { x: port(2, "a"), y: port(1) } },
    ],
    [
      "pairs a set by what is configured",
      { rule: [port(1, "a"), port(2, "b")] },
      { rule: [port(2), port(3)] },
      { rule: [port(2, "b"), port(3)] },
    ],
    ["leaves unknown blocks unknown", { rule: [port(1, "a")] }, { rule: UNKNOWN }, { rule: UNKNOWN }],
  ])("%s", (_name, prior, config, expected) => {
    expect(plain(proposedObject(THING, thing(prior), thing(config)))).toEqual(plain(thing(expected)));
  });

  test("of a read that waits has every unset computed attribute unknown", () => {
    expect(plain(plannedData(THING, thing({ size: 1, rule: [port(1)] })))).toEqual({
      id: UNKNOWN,
      size: 1,
      listener: UNKNOWN,
      rule: [port(1, UNKNOWN)],
      step: [],
    });
  });
});

describe("ignore_changes", () => {
  const tag = [attributeStep("tags"), indexStep("a")];
  const first = [attributeStep("step"), indexStep(0), attributeStep("port")];
  test.each([
    ["an attribute", [attributeStep("name")], { name: "old" }, { name: "new", size: 1 }, { name: "old", size: 1 }],
    ["an unknown", [attributeStep("name")], { name: "old" }, { name: UNKNOWN }, { name: "old" }],
    ["a changed key", tag, { tags: { a: "1", b: "1" } }, { tags: { a: "2", b: "2" } }, { tags: { a: "1", b: "2" } }],
    ["a key added outside", tag, { tags: { a: "1" } }, {}, { tags: { a: "1" } }],
    ["a key removed outside", tag, { tags: { b: "1" } }, { tags: { a: "1", b: "1" } }, { tags: { b: "1" } }],
    ["the only key of a map that was null", tag, {}, { tags: { a: "1" } }, {}],
    ["a key that neither has", tag, { tags: { b: "1" } }, {}, {}],
    ["a key of an unknown map", tag, { tags: { a: "1" } }, { tags: UNKNOWN }, { tags: UNKNOWN }],
    [
      "a key as an attribute",
      ["tags", "a"].map(attributeStep),
      { tags: { a: "1" } },
      { tags: {} },
      { tags: { a: "1" } },
    ],
    ["one element", first, { step: [port(1), port(2)] }, { step: [port(3), port(4)] }, { step: [port(1), port(4)] }],
    ["an element that is new", first, {}, { step: [port(3)] }, { step: [port(3)] }],
    ["an element that is gone", first, { step: [port(3)] }, {}, {}],
  ])("of %s", (_name, path, prior, config, expected) => {
    expect(plain(ignoringConfig(THING, [path], thing(prior), thing(config)))).toEqual(plain(thing(expected)));
  });

  test("of all leaves out what cannot be configured", () => {
    const config = ignoringConfig(THING, "all", thing({ id: "i", name: "old", size: 1 }), thing({ name: "new" }));
    expect(plain(config)).toEqual(plain(thing({ name: "old", size: 1 })));
  });
});

describe("a plan", () => {
  test.each([
    ["may choose computed values", {}, { rule: [port(1)] }, { id: UNKNOWN, size: 1, rule: [port(1, UNKNOWN)] }, []],
    ["may keep a prior value", { name: "A" }, { name: "a" }, { name: "A" }, []],
    ["may leave out a write-only value", {}, { token: "t" }, {}, []],
    ["may not change a configured value", {}, { size: 1 }, { size: 2 }, [".size"]],
    ["may not fill in a plain attribute", { name: "a" }, {}, { name: "a" }, [".name"]],
    ["may not drop a configured value", {}, { name: "a" }, {}, [".name"]],
    ["may not guess an unknown", {}, { name: UNKNOWN }, { name: "a" }, [".name"]],
    ["may not add a block", {}, {}, { step: [port(1)], rule: [port(1)] }, [".rule", ".step"]],
    ["may not make blocks unknown", {}, {}, { step: UNKNOWN }, [".step"]],
    ["is checked inside blocks", {}, { step: [port(1)] }, { step: [port(2)] }, [".step[0].port"]],
    ["is checked inside attributes", {}, { routes: { x: port(1) } }, { routes: { x: port(2) } }, ['.routes["x"].port']],
  ])("%s", (_name, prior, config, planned, paths) => {
    const problems = planProblems(THING, thing(prior), thing(config), thing(planned));
    expect(problems.map(({ path }) => formatPath(path))).toEqual(paths);
  });
});

describe("a result", () => {
  test.each([
    ["may fill in unknowns", { id: UNKNOWN, tags: { a: UNKNOWN } }, { tags: { a: "1" } }, []],
    ["may merge set elements", { rule: [port(UNKNOWN), port(1)] }, { rule: [port(1)] }, []],
    [
      "may reorder set elements",
      { rule: [port(1, UNKNOWN), port(2, UNKNOWN)] },
      { rule: [port(1, "z"), port(2, "a")] },
      [],
    ],
    ["may not change a value", { name: "a" }, { name: "b" }, [".name"]],
    ["may not make a value unknown", { name: "a" }, { name: UNKNOWN }, [".name"]],
    ["may not turn null into empty", {}, { tags: {} }, [".tags"]],
    ["may not add a key", { tags: { a: UNKNOWN } }, { tags: { a: "1", b: "1" } }, [".tags"]],
    ["may not grow a set", { rule: [port(UNKNOWN)] }, { rule: [port(1), port(2)] }, [".rule"]],
    ["may not swap a set element", { rule: [port(1, UNKNOWN)] }, { rule: [port(2, "a")] }, [".rule"]],
    ["is checked inside blocks", { step: [port(1, UNKNOWN)] }, { step: [port(2, "a")] }, [".step[0].port"]],
  ])("%s", (_name, planned, actual, paths) => {
    expect(incompatibilities(THING, thing(planned), thing(actual)).map(({ path }) => formatPath(path))).toEqual(paths);
  });

  test("must keep to what was certain about an unknown", () => {
    const planned = withAttributes(thing({}), { id: unknownValue(STRING, { prefix: "i-" }) });
    expect(incompatibilities(THING, planned, thing({ id: "i-1" }))).toEqual([]);
    expect(incompatibilities(THING, planned, thing({ id: "x-1" }))).toHaveLength(1);
  });

  test("is faulted without quoting values or keys", () => {
    const problems = incompatibilities(THING, thing({ name: "hush", tags: { hush: "1" } }), thing({ tags: {} }));
    expect(problems).toHaveLength(2);
    expect(JSON.stringify(problems)).not.toContain("hush");
  });
});

test("sensitive attributes are marked at any depth, and a set as a whole", () => {
  const marked = markSensitiveAttributes(thing({ step: [port(1)], rule: [port(1)] }), THING);
  expect(markedPaths(marked, SENSITIVE).map(formatPath)).toEqual([".rule", ".step[0].secret"]);
});
