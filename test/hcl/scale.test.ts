import { describe, expect, test } from "vitest";
import { freeTraversals } from "../../src/hcl/analyze.js";
import { MAX_NESTING } from "../../src/hcl/limits.js";
import { parseFile } from "../../src/hcl/parse.js";
import { numberValue, objectValue, type SequenceValue, tupleValue } from "../../src/values/value.js";
import { evaluated, parse, show } from "./support.js";

const MANY = 30_000;

test.each([
  ["additions", `0${" + 1".repeat(MANY)}`, String(MANY)],
  ["logical operators", `${"{}.nope || ".repeat(MANY)}true`, "true"],
  ["conditionals", `${"false ? 0 : ".repeat(MANY)}1`, "1"],
  ["steps", `unknown.any${".a[0]".repeat(MANY)}`, "?"],
])("a long chain of %s needs no deep stack", (_name, text, expected) => {
  expect(freeTraversals(parse(text)).length).toBeLessThan(2);
  expect(show(evaluated(text))).toBe(expected);
});

test.each([
  ["nested loops", "try([for l in [[%]] : [for a in l : [for b in l : [for c in l : c]]]], 0)", "5,000,000 elements"],
  [
    "a template",
    '[for s in ["%"] : [for t in ["%{for a in [%]}${s}%{endfor}"] : "%{for b in [%]}${t}%{endfor}"]]',
    "characters",
  ],
])("runaway growth in %s is refused", (_name, text, limit) => {
  const expanded = text.replaceAll(/%(?!{)/g, "0,".repeat(500));
  expect(() => evaluated(expanded)).toThrow(limit);
});

describe("nesting", () => {
  test.each([
    ["operators", 7, "true || true && 1 == 1 < 1 + 1 * (", "1", ")", "true"],
    ["calls", 2, "try(false ? 0 : max(", "1", ") * 1)", "1"],
    ["loops", 1, "{ for v in [1] : v => false ? 0 : ", "1", " * 1 }[1]", "1"],
    ["loop conditions", 1, "[for v in [true] : v if ", "true", "][0]", "true"],
  ])("of %s works up to the limit", (_name, levels, open, core, close, expected) => {
    const times = Math.floor((MAX_NESTING - 1) / levels);
    const text = open.repeat(times) + core + close.repeat(times);
    expect(freeTraversals(parse(text))).toEqual([]);
    expect(show(evaluated(text))).toBe(expected);
  });

  test.each([
    ["main.tf", "a = ", "["],
    ["main.tf", "a = ", "f("],
    ["main.tf", "a = ", "!"],
    ["main.tf", "a = ", "x ? "],
    ["main.tf", "a = x", "[*]"],
    ["main.tf", "a = ", '"${'],
    ["main.tf", 'a = "', "%{ if x }"],
    ["main.tf", "", "b {\n"],
    ["main.tf.json", "", '{"a":['],
  ])("in %s, %j and then %j without end is refused", (name, start, repeated) => {
    const { diagnostics } = parseFile({ name, text: start + repeated.repeat(MANY) });
    expect(diagnostics.map(({ summary }) => summary)).toEqual(["Nested too deeply"]);
  });
});

describe("work on a large collection", () => {
  const rows = tupleValue(Array.from({ length: 100 }, (_, id) => objectValue([["id", numberValue(id)]])));

  test.each(["rows[*].id", "concat(rows, [0])", "turn == 1 ? [] : rows"])(
    "%s is done once for the same input",
    (text) => {
      const { items } = evaluated(`[for turn in [0, 1, 2] : ${text}]`, { rows }) as SequenceValue;
      expect(items[2]).toBe(items[0]);
    },
  );

  test.each([
    ["[for at in [0, 1] : element(rows, at).id]", "[0, 1]"],
    ["[for at in [0, sensitive(0)] : element(rows, at).id]", "[0, sensitive(0)]"],
    ['[for key in ["id", "nope"] : can(rows[*][key])]', "[true, false]"],
    ["[for turn in [0, 1] : can(rows[*].nope)]", "[false, false]"],
  ])("%s is done again when it could differ", (text, expected) => {
    expect(show(evaluated(text, { rows }))).toBe(expected);
  });
});
