import { describe, expect, test } from "vitest";
import { evaluate } from "../../src/hcl/evaluate.js";
import { parseTemplate } from "../../src/hcl/parse.js";
import { evaluated, scope, show } from "./support.js";

const gives = (text: string, expected: string) => expect(show(evaluated(text))).toBe(expected);

describe("quoted templates", () => {
  test.each([
    ['"\\t\\r\\n\\"\\\\ \\u00e9 \\U0001F600"', '"\\t\\r\\n\\"\\\\ é 😀"'],
    ['"$${a} %%{b} $$ %% $ $$${c}"', '"${a} %{b} $$ %% $ $${c}"'],
    ['"e${"\\u0301"}"', '"é"'],
    ['"${[1]}"', "[1]"],
    ['"${1}${true}"', '"1true"'],
    ['"${""}${1}"', '"1"'],
    ['"a${ { k = "}" }.k }b"', '"a}b"'],
    ['"a${\n1 # one\n}b"', '"a1b"'],
    ['"a \\n ${~ " b " ~} \\t c"', '"a b c"'],
    ['"%{ if true }${1}%{ endif }"', '"1"'],
    ['"%{ if false }a%{ else }b%{ endif }"', '"b"'],
    ['"[ %{~ for k, v in { b = 2, a = 1 } ~} ${k}${v} %{~ endfor ~} ]"', '"[a1b2]"'],
  ])("%j gives %s", gives);
});

describe("heredocs", () => {
  test.each([
    ["<<E\nE\n", '""'],
    ['<<E\n a\\n "b" # c\n not E\n  E\n', '" a\\\\n \\"b\\" # c\\n not E\\n"'],
    ["<<E\n${1}E\nE\n", '"1E\\n"'],
    ["<<-E\n    a\n\n      b\n \nE\n", '"a\\n\\n  b\\n \\n"'],
    ["<<-E\n  a\n${1}\n  E\n", '"  a\\n1\\n"'],
    ['<<-E\n  ${"a\\n  b"}\n   c\n  E\n', '"a\\n  b\\n c\\n"'],
    ["<<E\n%{ for v in [1, 2] ~}\n- ${v}\n%{ endfor ~}\nE\n", '"- 1\\n- 2\\n"'],
    ["<<E\n${1 ~}\n\n  a\nE\n", '"1\\n  a\\n"'],
    ["<<A\n(${<<B\nb\nB\n})\nA\n", '"(b\\n)\\n"'],
  ])("%j gives %s", gives);
});

test("a heredoc keeps CRLF line ends", () => {
  gives("<<-E\r\n\ta\r\n\t b\r\n\tE\r\n", '"a\\r\\n b\\r\\n"');
});

test.each([
  ["", '""'],
  ['"${1 + 1}" \\n', '"\\"2\\" \\\\n"'],
  ["${[1]}", "[1]"],
  ["%{ if true ~}\nyes\n%{ endif ~}\n", '"yes\\n"'],
])("the template file %j gives %s", (text, expected) => {
  expect(show(evaluate(parseTemplate({ name: "t.tftpl", text }), scope))).toBe(expected);
});
