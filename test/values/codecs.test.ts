import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ConversionError, explainConversion } from "../../src/values/conversion-error.js";
import { typesEqual } from "../../src/values/equality.js";
import { decodeImpliedJson, decodeJson, encodeJson } from "../../src/values/json.js";
import { decodeMsgpack, encodeMsgpack } from "../../src/values/msgpack.js";
import { DYNAMIC, listOf, NUMBER, STRING } from "../../src/values/type.js";
import { typeFromJson, typeToJson } from "../../src/values/type-json.js";
import { listValue, mapValue, stringValue, unknownValue } from "../../src/values/value.js";
import { anyValues, knownValues, RUNS, types } from "./arbitraries.js";
import { show, typeFrom, valueFrom } from "./notation.js";

const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");

function complaint(attempt: () => unknown): string | undefined {
  try {
    attempt();
  } catch (thrown) {
    if (thrown instanceof ConversionError) return explainConversion(thrown);
    throw thrown;
  }
}

function expectSame(actual, expected) {
  expect(show(actual)).toBe(show(expected));
  expect(typesEqual(actual.type, expected.type)).toBe(true);
}

describe("MessagePack", () => {
  test.each([
    ["-1", "number", "ff"],
    ["300", "number", "cd012c"],
    ["9007199254740993", "number", "d30020000000000001"],
    ["0.5", "number", "cb3fe0000000000000"],
    ["0.1", "number", "a3302e31"],
    ["unknown.string", "string", "d40000"],
    ['"a-${unknown.string}"', "string", "c7070c8201c202a2612d"],
    ["true", "any", "92c40622626f6f6c22c3"],
    ["null", "any", "c0"],
    ['{ b = null, a = "é" }', "object({ a = string, b = bool })", "82a161a2c3a9a162c0"],
    ["[1]", "set(string)", "91a131"],
  ])("writes %s as %s", (value, type, bytes) => {
    expect(hex(encodeMsgpack(valueFrom(value), typeFrom(type)))).toBe(bytes);
  });

  test.each([
    ["attributes in any order", "82a16202a16101", "object({ a = number, b = number })", "{a: 1, b: 2}"],
    ["the largest unsigned integer", "cfffffffffffffffff", "number", "18446744073709551615"],
    ["a double by its shortest digits", "cb3fb999999999999a", "number", "0.1"],
    ["a set, in order and without repeats", "93020102", "set(number)", "set[1, 2]"],
    ["any extension as unknown", "d5630000", "bool", "unknown bool"],
    ["a list of known length", "c7070c8301c205010601", "list(bool)", "list[unknown bool]"],
  ])("reads %s", (_name, bytes, type, expected) => {
    expect(show(decodeMsgpack(Buffer.from(bytes, "hex"), typeFrom(type)))).toBe(expected);
  });

  test.each([
    ["81a16191c3", "object({ a = list(string) })", "at .a[0]: a string is required"],
    ["82a16101a16101", "object({ a = number, b = number })", 'unexpected attribute "a"'],
    ["ddffffffff", "list(bool)", "ends too early"],
    ["c3c3", "bool", "goes on after"],
    ["92c4092264796e616d696322".repeat(2000), "any", "nested more than 512"],
  ])("refuses bad data %#", (bytes, type, message) => {
    expect(complaint(() => decodeMsgpack(Buffer.from(bytes, "hex"), typeFrom(type)))).toContain(message);
  });

  test.each([
    [NUMBER, { notNull: true, min: { value: 0, inclusive: false }, max: { value: 9, inclusive: true } }],
    [listOf(STRING), { minLength: 0, maxLength: 4 }],
  ])("keeps refinements %#", (type, refinements) => {
    const unknown = unknownValue(type, refinements);
    expect(decodeMsgpack(encodeMsgpack(unknown, type), type)).toEqual(unknown);
  });

  test.each([
    [31, "bf"],
    [32, "d920"],
    [96, "d960"],
    [97, "d961"],
  ])("heads a string of %i bytes with %s, whether or not it is ASCII", (size, header) => {
    for (const text of ["x".repeat(size), `${"x".repeat(size - 2)}é`]) {
      expect(hex(encodeMsgpack(stringValue(text), STRING))).toBe(header + hex(Buffer.from(text)));
    }
  });

  test.each([16, 256, 65_536])("keeps strings and collections of size %i", (size) => {
    const keys = Array.from({ length: size }, (_, at) => stringValue(String(at)));
    for (const value of [
      stringValue("x".repeat(size)),
      listValue(STRING, keys),
      mapValue(
        STRING,
        keys.map((key) => [key.value, key]),
      ),
    ]) {
      expectSame(decodeMsgpack(encodeMsgpack(value, value.type), value.type), value);
    }
  });

  test("round trips, under the value's own type and under any", () => {
    const property = fc.property(anyValues, fc.boolean(), (value, dynamic) => {
      const type = dynamic ? DYNAMIC : value.type;
      expectSame(decodeMsgpack(encodeMsgpack(value, type), type), value);
    });
    fc.assert(property, RUNS);
  });

  test("reads or cleanly refuses damaged bytes", () => {
    const property = fc.property(anyValues, fc.boolean(), fc.nat(), fc.uint8Array(), (value, dynamic, at, noise) => {
      const type = dynamic ? DYNAMIC : value.type;
      const bytes = encodeMsgpack(value, type);
      const cut = at % bytes.length;
      expect(complaint(() => decodeMsgpack(bytes.subarray(0, cut), type))).toBeDefined();
      complaint(() =>
        decodeMsgpack(Buffer.concat([bytes.subarray(0, cut), noise, bytes.subarray(cut + noise.length)]), type),
      );
    });
    fc.assert(property, RUNS);
  });
});

describe("JSON", () => {
  test.each([
    ['{ "9" = 1e30, "10" = 0.1 }', "map(number)", '{"10":0.1,"9":1000000000000000000000000000000}'],
    ['{ a = ["<"] }', "object({ a = any })", '{"a":{"value":["\\u003c"],"type":["tuple",["string"]]}}'],
    ["tostring(null)", "any", '{"value":null,"type":"string"}'],
    ["pow(2, 60)", "number", "1152921504606846976"],
  ])("writes %s as %s", (value, type, text) => {
    expect(encodeJson(valueFrom(value), typeFrom(type))).toBe(text);
  });

  test("says where an unknown is", () => {
    const value = valueFrom("{ a = [unknown.bool] }");
    expect(complaint(() => encodeJson(value, value.type))).toContain("at .a[0]: an unknown value");
  });

  test.each([
    ['{"b": "7"}', "object({ a = bool, b = number })", "{a: null bool, b: 7}"],
    ["[1.50, true]", "list(string)", 'list["1.50", "true"]'],
    ['{"type": ["set", "number"], "value": [2, 1]}', "any", "set[1, 2]"],
  ])("reads %s as %s", (text, type, expected) => {
    expect(show(decodeJson(text, typeFrom(type)))).toBe(expected);
  });

  test.each([
    ['{"a": 1, "c": 1}', "object({ a = number })", 'unsupported attribute "c"'],
    ['{"k": [{}]}', "map(list(bool))", 'at ["k"][0]: bool required'],
    ["1", "any", '"value" and "type"'],
    ["[\n1,,]", "any", "line 2, column 3"],
    ["[".repeat(100_000), "any", "nested more than 512"],
  ])("refuses bad text %#", (text, type, message) => {
    expect(complaint(() => decodeJson(text, typeFrom(type)))).toContain(message);
  });

  test("round trips, under the value's own type and under any", () => {
    const property = fc.property(knownValues, fc.boolean(), (value, dynamic) => {
      const type = dynamic ? DYNAMIC : value.type;
      expectSame(decodeJson(encodeJson(value, type), type), value);
    });
    fc.assert(property, RUNS);
  });

  test("accepts the same texts as JSON.parse", () => {
    const unit = fc.constantFrom(...'[]{}:,"\\ 01-.\n', '"k"', "null", "true", "e1,", "u00e9");
    const property = fc.property(fc.oneof(fc.string({ unit }), fc.json()), (text) => {
      const decode = () => decodeImpliedJson(text);
      try {
        JSON.parse(text);
      } catch {
        expect(decode).toThrow(ConversionError);
        return;
      }
      expect(decode).not.toThrow();
    });
    fc.assert(property, RUNS);
  });

  test("types round trip", () => {
    const property = fc.property(types, (type) =>
      typesEqual(typeFromJson(JSON.parse(JSON.stringify(typeToJson(type)))), type),
    );
    fc.assert(property, RUNS);
  });
});
