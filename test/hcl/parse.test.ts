import { describe, expect, test } from "vitest";
import { bodyContent, justAttributes } from "../../src/hcl/body.js";
import { MAX_FILE_BYTES, MAX_SYNTAX_ERRORS } from "../../src/hcl/limits.js";
import { parseFile, parseNativeFile, parseTraversal } from "../../src/hcl/parse.js";
import { sourceFromBytes } from "../../src/hcl/source.js";
import { located, thrownBy } from "./support.js";

const parse = (text: string) => parseNativeFile({ name: "main.tf", text });

test("reads arguments, blocks and labels, with comments and CRLF", () => {
  const { body, diagnostics } = parse(
    '# c\r\ngröße = 1 // c\r\n/* c\r\n*/ b bare "qu\\"oted" {\r\n  inner { x = 1 }\r\n  empty {}\r\n}',
  );
  expect(diagnostics).toEqual([]);
  expect(body).toMatchObject({
    attributes: [{ name: "größe" }],
    blocks: [
      {
        type: "b",
        labels: ["bare", 'qu"oted'],
        body: { blocks: [{ type: "inner", body: { attributes: [{ name: "x" }] } }, { type: "empty" }] },
      },
    ],
  });
});

describe("syntax errors", () => {
  test.each([
    ["a = 'x'", "1: Invalid character @ '"],
    ["a = “x”", "1: Invalid character @ “"],
    ['a = "\\d"', "1: Invalid escape sequence @ \\d"],
    ['a = "\\ud800"', "1: Invalid escape sequence @ \\ud800"],
    ["a = 1.2.3", "1: Invalid number @ 1.2.3"],
    ["a = x.0.1", "1: Invalid index @ .0.1"],
    ["a = [1 2]", "1: Syntax error @ 2"],
    ["a = { b = 1 c = 2 }", "1: Syntax error @ c"],
    ["a = f(x..., y)", "1: Syntax error @ ,"],
    ["a = [for v in x : v => v]", "1: Syntax error @ =>"],
    ["a = 1, b = 2", "1: Syntax error @ ,"],
    ['a = "%{ if x }"', "1: Unclosed %{ if } @ %{ if x }"],
    ['a = "%{ for v in x }%{ endif }"', "1: Unexpected %{ endif } @ %{ endif }"],
    ['a = "%{ else }"', "1: Unexpected %{ else } @ %{ else }"],
    ['b "${x}" {}', '1: Invalid block label @ "${x}"'],
    ["b { c {} }", "1: Syntax error @ {"],
    ["b { x = 1, y = 2 }", "1: Syntax error @ ,"],
    ["a = 1\na = 2", '2: "a" is set twice @ a'],
    ["b {\n  c {\n  }\n", '1: Unclosed "{" @ {'],
    ["b {\n  a = <<E\nx\n}\n", '2: Unclosed "<<E" @ <<E'],
    ["a = 1\n/* x", "2: Unclosed comment @ /*"],
    ["}\na = ;", "1: Syntax error @ }; 2: Invalid character @ ;"],
    ['a = "x\nb = *', '1: Unclosed string @ "x; 2: Syntax error @ *'],
    ["b {\n  a = [1,\n}\nc {\n  d = )\n}", "3: Syntax error @ }; 5: Syntax error @ )"],
    ["b {\n  a = {\n    x = *\n    y = 1\n  }\n  c = /\n}", "3: Syntax error @ *; 6: Syntax error @ /"],
    ["b 1 {\n  a = 1\n}\nc = ?", "1: Syntax error @ 1; 4: Syntax error @ ?"],
  ])("%j", (text, expected) => {
    expect(parse(text).diagnostics.map(located).join("; ")).toBe(expected);
  });

  test("an argument with a broken value is not also missing", () => {
    const { body } = parse("a = *\nb = 1\n");
    expect(
      bodyContent(body, { attributes: [{ name: "a", required: true }, { name: "b" }], blocks: [] }).diagnostics,
    ).toEqual([]);
  });

  test("stop at a limit", () => {
    expect(parse("?\n".repeat(10_000)).diagnostics).toHaveLength(MAX_SYNTAX_ERRORS + 1);
  });
});

describe("addresses", () => {
  test("take attributes and literal indexes", () => {
    expect(parseTraversal({ name: "-target", text: 'module.a["k"].b[0]' })).toMatchObject({
      root: "module",
      steps: [{ name: "a" }, { key: { value: "k" } }, { name: "b" }, { key: { value: 0 } }],
    });
  });

  test.each(["a[b]", "a[*]", "a + 1", '"a"', "a.", ""])("refuse %j", (text) => {
    expect(thrownBy(() => parseTraversal({ name: "-target", text }))).toHaveLength(1);
  });
});

describe("decoding", () => {
  test.each(["main.tf", "main.tf.json"])("drops a byte order mark from %s", (name) => {
    const text = name.endsWith(".json") ? '{"é": 1}' : "é = 1";
    const { body } = parseFile(sourceFromBytes(name, Buffer.from(`\ufeff${text}`)));
    expect([...justAttributes(body).attributes.keys()]).toEqual(["é"]);
  });

  test.each([
    ["UTF-16 with a byte order mark", Buffer.from("\ufeffa = 1", "utf16le"), "UTF-16"],
    ["UTF-16 without one", Buffer.from("a = 1", "utf16le").swap16(), "UTF-16"],
    ["Latin-1", Buffer.from('a = "é"', "latin1"), "not valid UTF-8"],
    ["a file past the size limit", new Uint8Array(MAX_FILE_BYTES + 1), "64 MiB"],
  ])("refuses %s", (_name, bytes, expected) => {
    expect(() => sourceFromBytes("main.tf", bytes)).toThrow(expected);
  });
});
