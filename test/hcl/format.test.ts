import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { formatFile } from "../../src/hcl/format.js";
import { describeWith, safeEnvironment, tools } from "../support/tools.js";

const format = (text: string) => formatFile({ name: "main.tf", text });

const CASES = [
  ["indents blocks", "b{\nc{\n\nx=1\n        }\n}", "b {\n  c {\n\n    x = 1\n  }\n}"],
  ["aligns runs of arguments", "a=1\nbbb=2\n\ncc=3", "a   = 1\nbbb = 2\n\ncc = 3"],
  ["does not align a value of several lines", "a=1\nbbbb=[\n]\ncc=3", "a = 1\nbbbb = [\n]\ncc = 3"],
  ["aligns across a heredoc and leaves its text", "a=<<E\n x = ${ y }\n E\nbbb=2", "a   = <<E\n x = ${y}\n E\nbbb = 2"],
  ["aligns comments", "a=1 # x\nb=333 // y\nc=1   /* z */\nd=1", "a = 1   # x\nb = 333 // y\nc = 1 /* z */\nd = 1"],
  ["measures in characters", 'a={\n"👩‍👩‍👧"=1\n"abc"=2\n}', 'a = {\n  "👩‍👩‍👧"   = 1\n  "abc" = 2\n}'],
  ["indents once for several brackets", "a=f([{\nb=1\n}],{\nc=2\n})", "a = f([{\n  b = 1\n  }], {\n  c = 2\n})"],
  ["spaces operators", "a=! x&&- 1<y -2?p :: f (z ...):x [ * ] . y", "a = !x && -1 < y - 2 ? p::f(z...) : x[*].y"],
  ["spaces for expressions", "a={for k,v in[1]:k=>{ }...}", "a = { for k, v in [1] : k => {}... }"],
  ["spaces templates", 'a="${ {b=1}.b }%{ if  x ~} y %{ endif }"', 'a = "${ { b = 1 }.b}%{if x~} y %{endif}"'],
  ["quotes labels", 'b x"y"{}', 'b "x" "y" {}'],
  ["unwraps a lone interpolation", 'a="${ x }"\nb=["${x}"]\nc="${x}${y}"', 'a = x\nb = ["${x}"]\nc = "${x}${y}"'],
  ["puts several unwrapped lines in parentheses", 'a="${x?\n1:2}"', "a = (x ?\n1 : 2)"],
  [
    "updates old variable types",
    'variable "a" {\ntype="list"\n}\nvariable "b" {\ntype=map\n}\nc {\ntype="list"\n}',
    'variable "a" {\n  type = list(string)\n}\nvariable "b" {\n  type = map(any)\n}\nc {\n  type = "list"\n}',
  ],
  ["keeps CRLF", "a=1 \r\nbb=2 # c\r\nc=3", "a  = 1\r\nbb = 2 # c\r\nc  = 3"],
];

test.each(CASES)("%s", (_name, text, expected) => {
  expect(format(text)).toBe(expected);
  expect(format(expected)).toBe(expected);
});

test.each([
  ["keeps a label that holds a percent sign", 'b "a%b" {}', 'b "a%b" {}'],
  ["keeps comments between labels", "b x /* c */ y {}", 'b "x" /* c */ "y" {}'],
  ["keeps unwrapped code valid", 'a = "${(x) ?\n1 : (2)}"', "a = ((x) ?\n1 : (2))"],
  ["leaves a wrapped heredoc", 'a = "${<<E\nE\n}"', 'a = "${<<E\nE\n}"'],
])("unlike OpenTofu, %s", (_name, text, expected) => {
  expect(format(text)).toBe(expected);
});

test("refuses a file with a syntax error", () => {
  expect(() => format("a = [")).toThrow("Unclosed");
});

describeWith(["tofu"], "OpenTofu", () => {
  test("formats these cases the same way", () => {
    const formatted = CASES.map(([, input]) =>
      execFileSync(tools.tofu, ["fmt", "-"], { input: `${input}\n`, env: safeEnvironment(), encoding: "utf8" }),
    );
    expect(formatted).toEqual(CASES.map(([, , expected]) => `${expected}\n`));
  });
});
