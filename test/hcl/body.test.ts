import { describe, expect, test } from "vitest";
import type { Body } from "../../src/hcl/ast.js";
import { type BodySchema, bodyContent, justAttributes, overrideBody, partialContent } from "../../src/hcl/body.js";
import { evaluate } from "../../src/hcl/evaluate.js";
import { parseFile } from "../../src/hcl/parse.js";
import { EMPTY_SCOPE } from "../../src/hcl/scope.js";
import { located, scope, show, thrownBy } from "./support.js";

const SCHEMA: BodySchema = {
  attributes: [{ name: "name", required: true }, { name: "size" }],
  blocks: [{ type: "rule" }, { type: "item", labels: ["type", "name"] }, { type: "dynamic", labels: ["type"] }],
};

const parse = (text: string) => parseFile({ name: /^([{[]|null)/.test(text) ? "main.tf.json" : "main.tf", text });

function bodyOf(text: string): Body {
  const { body, diagnostics } = parse(text);
  expect(diagnostics).toEqual([]);
  return body;
}

const showArguments = ({ attributes }: Pick<ReturnType<typeof justAttributes>, "attributes">) =>
  [...attributes].map(([name, { expression }]) => `${name}=${show(evaluate(expression, scope))}`);

function outline(body: Body): string {
  const content = bodyContent(body, SCHEMA);
  const blocks = content.blocks.map(
    (block) => `${[block.type, ...block.labels].join(".")}{${showArguments(justAttributes(block.body))}}`,
  );
  return [...showArguments(content), ...blocks, ...content.diagnostics.map(located)].join(" ");
}

test.each([
  ["native syntax", "name = 1\nrule { a = 1 }\nitem x y {}\nrule {}", "name=1 rule{a=1} item.x.y{} rule{}"],
  [
    "JSON",
    '{"name": 1, "rule": {"a": 1}, "item": {"x": {"y": {}, "z": {}}}}',
    "name=1 rule{a=1} item.x.y{} item.x.z{}",
  ],
  [
    "arrays at every level",
    '[{"name": 1}, {"item": [{"x": [{"y": [{"a": 1}, {"a": 2}]}]}]}]',
    "name=1 item.x.y{a=1} item.x.y{a=2}",
  ],
  ["a repeated block property", '{"name": 1, "rule": {"a": 1}, "rule": {"a": 2}}', "name=1 rule{a=1} rule{a=2}"],
  ["null and [] as no blocks", '{"name": null, "rule": null, "item": {"x": {"y": []}}}', "name=null"],
  ["// as a comment in bodies only", '{"//": 0, "name": {"//": 1}, "rule": {"//": 2}}', "name={//=1} rule{}"],
])("reads %s", (_name, text, expected) => {
  expect(outline(bodyOf(text))).toBe(expected);
});

test.each([
  ["size = 1", "1: Missing required argument @ s"],
  ["name = 1\nsise = 1", "2: Unsupported argument @ sise"],
  ["name = 1\nsize {}", "2: Unsupported block type @ size"],
  ["name = 1\nitem x {}", "2: Missing name for item @ item x"],
  ["name = 1\nrule x {}", "2: Too many labels for rule @ x"],
  ['{"name": 1, "sise": 1}', '1: Unsupported property @ "sise"'],
  ['{"name": 1, "name": 2}', '1: "name" is set twice @ "name"'],
  ['{"name": 1, "item": {"x": {}}}', "1: Missing block label @ {}"],
  ['{"name": 1, "rule": [5]}', "1: Expected a JSON object @ 5"],
])("refuses %j", (text, expected) => {
  expect(bodyContent(bodyOf(text), SCHEMA).diagnostics.map(located)).toEqual([expected]);
});

test.each([
  ["sise = 1", 'Did you mean "size"?'],
  ["rule = {}", "It is a block"],
  ["size {}", "It is an argument"],
])("explains %j", (text, expected) => {
  expect(bodyContent(bodyOf(`name = 1\n${text}`), SCHEMA).diagnostics[0]?.detail).toContain(expected);
});

test.each(["name = 1\nother = 2\nrule {}", '{"name": 1, "other": 2, "rule": {}}'])("leaves the rest of %j", (text) => {
  const rest = justAttributes(partialContent(bodyOf(text), SCHEMA).rest);
  expect([showArguments(rest), rest.diagnostics]).toEqual([["other=2"], []]);
});

test("refuses a block where only arguments may be", () => {
  expect(justAttributes(bodyOf("tags {}")).diagnostics.map(located)).toEqual(['1: Unexpected "tags" block @ tags']);
});

test.each([
  ["replaces an argument", "name = 1\nsize = 2", "size = 3", "name=1 size=3"],
  ["supplies a required argument", "size = 2", '{"name": 1}', "size=2 name=1"],
  [
    "replaces all blocks of a type",
    "name = 1\nrule {}\nrule {}\nitem x y {}",
    "rule { a = 1 }",
    "name=1 item.x.y{} rule{a=1}",
  ],
  ["replaces blocks with a dynamic one", "name = 1\nrule {}", "dynamic rule {}", "name=1 dynamic.rule{}"],
  [
    "replaces only the matching dynamic block",
    "name = 1\ndynamic rule {}\ndynamic other {}",
    "rule {}",
    "name=1 dynamic.other{} rule{}",
  ],
  ["is checked too", "name = 1", "nope = 1", "name=1 1: Unsupported argument @ nope"],
])("an override %s", (_name, base, override, expected) => {
  expect(outline(overrideBody(bodyOf(base), bodyOf(override)))).toBe(expected);
});

describe("JSON values", () => {
  const expressionOf = (json: string) => {
    const attribute = justAttributes(bodyOf(`{"a": ${json}}`)).attributes.get("a");
    return attribute?.expression ?? expect.unreachable();
  };

  test.each([
    ["[12345678901234567890.5, -1e3, true, null]", "[12345678901234567890.5, -1000, true, null]", undefined],
    ['"\\u00e9\\ud83d\\ude00\\/\\\\n"', '"é😀/\\\\n"', undefined],
    ['"${1 + 1}"', "2", '"${1 + 1}"'],
    ['"$${a} ${upper(\\"b\\")}"', '"${a} B"', '"$${a} ${upper(\\"b\\")}"'],
    ['{"k${1}": "%{ if true }v%{ endif }"}', '{k1="v"}', '{k${1}="%{ if true }v%{ endif }"}'],
  ])("%s is %s, or plain text as a constant", (json, inScope, constant) => {
    expect(show(evaluate(expressionOf(json), scope))).toBe(inScope);
    expect(show(evaluate(expressionOf(json), EMPTY_SCOPE))).toBe(constant ?? inScope);
  });

  test.each([
    ['\n"a ${nope}"', "2: Unknown variable @ nope"],
    ['"${1 +}"', "1: Syntax error @ }"],
    ['{"k": 1, "k": 2}', '1: Duplicate object key @ "k"'],
  ])("%j fails at its place", (json, expected) => {
    expect(thrownBy(() => evaluate(expressionOf(json), scope)).map(located)).toEqual([expected]);
  });

  test.each([
    ['{"a": 1,\n}', "1: Invalid JSON @ ,"],
    ["{\n// note\n}", "2: Invalid JSON @ /"],
    ["{a: 1}", "1: Invalid JSON @ a"],
    ['{"a": 01}', "1: Invalid JSON @ 1"],
    ['{"a": "\\x"}', '1: Invalid JSON @ "\\x"'],
    ['{"a": "b\n"}', '1: Invalid JSON @ "b'],
    ["{} {}", "1: Invalid JSON @ {"],
    ["null", "1: Expected a JSON object @ null"],
    ["[1]", "1: Expected a JSON object @ 1"],
  ])("%j is refused", (text, expected) => {
    expect(parse(text).diagnostics.map(located)).toEqual([expected]);
  });

  test("every syntax error is reported, once", () => {
    const lines = [
      "{",
      '"a": [1, 2,],',
      '"b": {"c": tru, "d": "\\q"},',
      "// one, [two",
      '"e": 1,',
      '"f": 1 "g": [2]',
      "}",
    ];
    expect(parse(lines.join("\n")).diagnostics.map(located)).toEqual([
      "2: Invalid JSON @ ,",
      "3: Invalid JSON @ t",
      '3: Invalid JSON @ "\\q"',
      "4: Invalid JSON @ /",
      '6: Invalid JSON @ "',
    ]);
  });

  test("a file that is all errors is given up on", () => {
    expect(parse(`[${"x,".repeat(10_000)}]`).diagnostics).toHaveLength(100);
  });
});
