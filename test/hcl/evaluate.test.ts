import { describe, expect, test } from "vitest";
import { evaluated, located, show, thrownBy } from "./support.js";

const gives = (text: string, expected: string) => expect(show(evaluated(text))).toBe(expected);

describe("operators", () => {
  test.each([
    ["1 + 2 * 3 - 8 / 4", "5"],
    ["20 - 5 - 3", "12"],
    ["-7 % 4", "-3"],
    ["0.1 + 0.2", "0.3"],
    ["9007199254740993 + 1", "9007199254740994"],
    ['"6" * "7"', "42"],
    ["1 + 1 < 3 == 2 >= 2", "true"],
    ["false && true || true", "true"],
    ['!"true"', "false"],
    ['2 == "2"', "false"],
    ["tolist([1]) != [1]", "true"],
    ["true || [].nope", "true"],
    ["[].nope && false", "false"],
    ["null && true", "false"],
    ["can([].nope || false)", "false"],
    ["can(false || null)", "false"],
    ['can(true || "maybe")', "false"],
  ])("%j gives %s", gives);
});

describe("conditionals", () => {
  test.each([
    ['true ? 7 : "x"', '"7"'],
    ['"false" ? 1 : 2', "2"],
    ["true ? null : 1", "null<number>"],
    ['true ? [1] : ["a", "b"]', 'list["1"]'],
    ["true ? { a = 1 } : {}", "map{a=1}"],
    ['true ? ["y", "x", "y"] : toset(["z"])', 'set["x", "y"]'],
    ['false ? 1 : false ? 2 : true ? 3 : "x"', '"3"'],
    ["true ? false ? 1 : 2 : 3", "2"],
    ["true ? 1 : [].nope", "1"],
    ['true ? 1 : "x${[].nope}"', '"1"'],
    ["true ? [] : [{}.nope]", "list[]"],
    ["true ? 1 : unknown.any", "1"],
  ])("%j gives %s", gives);
});

describe("collections", () => {
  test.each([
    ['{ b : 1, "a" = 2, (1 + 1) = 3, null = 4, a-b = 5 }', "{2=3, a=2, a-b=5, b=1, null=4}"],
    ["{ a = 1, a = 2 }", "{a=2}"],
    ['{ __proto__ = 1, "10" = 2, "9" = 3 }', "{10=2, 9=3, __proto__=1}"],
    ["{\n  a = 1 # one\n\n  b = [\n2,\n],\n}", "{a=1, b=[2]}"],
    ['[10, 20]["1"]', "20"],
    ["[[10, 20]].0[1]", "20"],
    ["tomap({ k = 1 }).k", "1"],
    ["[{ a = [1, 2] }, { a = [3] }][*].a[0]", "[1, 3]"],
    ["[{ a = [1, 2] }, { a = [3] }].*.a[0]", "[1, 2]"],
    ["toset([{ a = 2 }, { a = 1 }])[*].a", "list[1, 2]"],
    ["{ a = 1 }[*].a", "[1]"],
    ["null[*]", "[]"],
    ['[for i, v in ["a", "b"] : "${i}${v}"]', '["0a", "1b"]'],
    ['[for k, v in toset(["x"]) : k]', '["x"]'],
    ["[for v in [null, { a = 1 }] : v.a if v != null]", "[1]"],
    ["[for v in [[1, 2]] : [for v in v : v * 2]]", "[[2, 4]]"],
    ["{ for k, v in { a = 1, b = 2, c = 1 } : v => k... }", '{1=["a", "c"], 2=["b"]}'],
    ["can([for v in [] : v if null])", "false"],
  ])("%j gives %s", gives);
});

describe("calls", () => {
  test.each([
    ["max(1, [5, 3]...)", "5"],
    ['core::upper("a",)', '"A"'],
    ["try({}.a, [][0], null, 1)", "null"],
    ['try(nope(), "fallback")', '"fallback"'],
    ['core::can(tonumber("x"))', "false"],
    ['convert({ n = "1" }, object({ n = number, s = optional(string, "d") }))', '{n=1, s="d"}'],
    ['can(convert("x", number))', "false"],
  ])("%j gives %s", gives);
});

describe("unknowns", () => {
  test.each([
    ["unknown.number * 0", "?<number>"],
    ["(unknown.number + 1) == null", "false"],
    ["unknown.bool && false", "false"],
    ["unknown.bool || false", "?<bool>"],
    ["unknown.bool && [].nope", "?<bool>"],
    ['unknown.bool ? 1 : "a"', "?<string>"],
    ["unknown.bool ? 4 : 4", "4"],
    ["unknown.bool ? null : null", "null"],
    ["unknown.bool ? 1 : [].nope", "?"],
    ["(unknown.bool ? 1 : 2) < 3", "true"],
    ["(unknown.bool ? 1 : 2) >= 3", "false"],
    ["(unknown.bool ? 1 : 2) <= 2", "?<bool>"],
    ["unknown.bool ? tolist([1]) : tolist([2])", "list[?<number>]"],
    ['"id-${unknown.string}" == "other"', "false"],
    ['startswith("id-${unknown.string}", "id-")', "true"],
    ['startswith("id${unknown.string}", "id")', "?<bool>"],
    ['"%{ for v in unknown.list }x%{ endfor }"', "?<string>"],
    ["unknown.list[5]", "?<string>"],
    ["unknown.tuple[1]", "?<number>"],
    ["unknown.map.anything", "?<string>"],
    ["unknown.any.a[0].b", "?"],
    ["tolist([1])[unknown.number]", "?<number>"],
    ["can(unknown.object.nope)", "false"],
    ["can(unknown.tuple[2])", "false"],
    ["unknown.list[*]", "?<list of string>"],
    ["unknown.string[*]", "?"],
    ['"a${unknown.string}"[*]', "[?<string>]"],
    ["{ (unknown.string) = 1 }", "?"],
    ['[for v in [unknown.string, "b"] : upper(v)]', '[?<string>, "B"]'],
    ["[for v in [1] : v if unknown.bool]", "?"],
    ["max(unknown.list...)", "?"],
    ["upper(unknown.any) != null", "true"],
    ["try([unknown.string], 1)", "?"],
    ["can(unknown.string)", "?<bool>"],
  ])("%j gives %s", gives);
});

describe("marks", () => {
  test.each([
    ["sensitive(1) + 1", "sensitive(2)"],
    ["-sensitive(1)", "sensitive(-1)"],
    ["[sensitive(1)] != [1]", "sensitive(false)"],
    ["true || sensitive(false)", "sensitive(true)"],
    ["true ? 1 : sensitive(2)", "sensitive(1)"],
    ["true ? [1] : [sensitive(2)]", "[1]"],
    ['unknown.bool ? token : "b"', "ephemeral(?<string>)"],
    ['"${token}${sensitive(1)}"', 'sensitive(ephemeral("t0ken1"))'],
    ['"%{ for v in [token] }${v}%{ endfor }"', 'ephemeral("t0ken")'],
    ["sensitive({ a = [1] }).a[0]", "sensitive(1)"],
    ["[1][sensitive(0)]", "sensitive(1)"],
    ['tomap({ a = 1 })[sensitive("a")]', "sensitive(1)"],
    ['{ a = 1 }[sensitive("a")]', "1"],
    ["{ (token) = 1 }", "ephemeral({t0ken=1})"],
    ["[{ a = token }][*].a", '[ephemeral("t0ken")]'],
    ["sensitive(null)[*]", "sensitive([])"],
    ["[for v in sensitive([1]) : 0]", "sensitive([0])"],
    ["[for v in [1] : v if sensitive(false)]", "sensitive([])"],
    ["upper(token)", 'ephemeral("T0KEN")'],
    ["max(sensitive([1, 2])...)", "sensitive(2)"],
    ["try(sensitive({}).a, 1)", "1"],
  ])("%j gives %s", gives);
});

describe("mistakes", () => {
  test.each([
    ["[nope, 1 + true]", "1: Unknown variable @ nope; 1: Invalid operand @ true"],
    ["{ a = 1 }.b.c.d", "1: Unsupported attribute @ .b"],
    ["[1][1]", "1: Invalid index @ [1]"],
    ["toset([1])[0]", "1: Invalid index @ [0]"],
    ["0 / 0 + 1", "1: Operation failed @ 0 / 0"],
    ["1 ? 2 : 3", "1: Invalid condition @ 1"],
    ["true ? [] : {}", "1: Inconsistent conditional result types @ [] : {}"],
    ['"a${[]}"', "1: Invalid template interpolation value @ []"],
    ["{ a.b = 1 }", "1: Ambiguous object key @ a.b"],
    ["{ (null) = 1 }", "1: Invalid object key @ (null)"],
    ["{ for v in [1, 1] : v => 0 }", "1: Duplicate object key @ v"],
    ["[for v in 5 : v]", "1: Cannot iterate over this value @ 5"],
    ["[for v in range(500) : v.a]", "1: Unsupported attribute @ .a"],
    ["tolist(null)[*]", "1: Splat of a null value @ [*]"],
    ["upper()", "1: Not enough function arguments @ upper()"],
    ['upper("a", "b")', '1: Too many function arguments @ upper("a", "b")'],
    ["max(1, null)", "1: Invalid function argument @ null"],
    ['max(1, [2, "x"]...)', '1: Invalid function argument @ [2, "x"]'],
    ["max(1 ...)", "1: Invalid expanding argument @ 1"],
    ["try(nope)", "1: Error in function call @ try(nope)"],
  ])("%j", (text, expected) => {
    expect(
      thrownBy(() => evaluated(text))
        .map(located)
        .join("; "),
    ).toBe(expected);
  });
});

describe("messages", () => {
  const messageOf = (text: string) =>
    thrownBy(() => evaluated(text))
      .map(({ summary, detail }) => `${summary}: ${detail}`)
      .join("\n");

  test.each([
    ["{ name = 1 }.nmae", 'Did you mean "name"?'],
    ['uper("a")', 'Did you mean "upper"?'],
    ["[{ id = 1 }].id", "[*].id"],
    ["true ? { a = { b = 1 } } : { a = { b = [] } }", "at .a.b the true result is of type number"],
    ["try({}.first, {}.second)", '"second"'],
  ])("%j says %j", (text, expected) => {
    expect(messageOf(text)).toContain(expected);
  });

  test.each([
    "{}[secret]",
    "tomap({ a = 1 })[secret]",
    "{ (secret) = 1 }.hunter3",
    "tonumber(secret)",
    "try(tonumber(secret))",
    'regex("(${secret}", "")',
    "{ for v in [secret, secret] : v => 1 }",
    '[for v in sensitive(["hunter2"]) : tonumber(v)]',
    "[for k, v in { (secret) = 1 } : {}[k]]",
    "sensitive([{ hunter2 = 1 }])[*].hunter3",
    "true ? { (secret) = [], b = 1 } : {}",
    "convert({ (secret) = [] }, map(string))",
  ])("%j fails without showing the secret", (text) => {
    const message = messageOf(`[for secret in [sensitive("hunter2")] : ${text}]`);
    expect(message).not.toBe("");
    expect(message).not.toContain("hunter2");
  });
});
