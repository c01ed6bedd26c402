import fc from "fast-check";
import { expect, test } from "vitest";
import {
  ArithmeticError,
  add,
  compareNumbers,
  divide,
  formatNumber,
  fromBigInt,
  fromFloat,
  modulo,
  multiply,
  parseNumber,
  subtract,
  toBigInt,
  toFloat,
} from "../../src/values/number.js";
import { numbers, RUNS } from "./arbitraries.js";

const OPERATIONS = { "+": add, "-": subtract, "*": multiply, "/": divide, "%": modulo };

test.each([
  ["9007199254740991 + 2", "9007199254740993"],
  ["0.25 - 1e30", "-999999999999999999999999999999.75"],
  ["4294967297 * 4294967297", "18446744082299486209"],
  ["1 / 3", `0.${"3".repeat(154)}5`],
  ["-3 / 0", "-Inf"],
  ["3 / Inf", "0"],
  ["-9.5 % 4", "-1.5"],
  ["0 * -1", "0"],
  ["1e99999 * 1e99999", "+Inf"],
])("%s", (sum, expected) => {
  const [a, operator, b] = sum.split(" ");
  expect(formatNumber(OPERATIONS[operator](parseNumber(a), parseNumber(b)))).toBe(expected);
});

test("a sum with no answer throws", () => {
  expect(() => divide(0, 0)).toThrow(ArithmeticError);
  expect(() => subtract(parseNumber("Inf"), parseNumber("Inf"))).toThrow(ArithmeticError);
});

test.each(["", ".", "-", "1e", " 1", "0x1", "1_0", "NaN", "1e999999999"])("%j is no number", (text) => {
  expect(parseNumber(text)).toBeUndefined();
});

test("a safe integer is a JS number however it came about", () => {
  expect([parseNumber("2.50e1"), add(parseNumber("0.5"), parseNumber("0.5")), fromBigInt(-3n)]).toEqual([25, 1, -3]);
});

test("a provider's double equals the decimal that it was made from", () => {
  expect(compareNumbers(fromFloat(0.1), parseNumber("0.1"))).toBe(0);
  expect(compareNumbers(fromFloat(0.1), parseNumber("0.10000000000000001"))).toBe(-1);
});

test("doubles survive", () => {
  fc.assert(
    fc.property(fc.double({ noNaN: true }), (x) => toFloat(fromFloat(x)) === x),
    RUNS,
  );
});

test("integers are exact", () => {
  const big = fc.bigInt({ min: -(2n ** 200n), max: 2n ** 200n });
  const property = fc.property(big, big, (a, b) => {
    const [x, y] = [fromBigInt(a), fromBigInt(b)];
    expect([add(x, y), multiply(x, y), modulo(x, y)].map(toBigInt)).toEqual([a + b, a * b, b === 0n ? a : a % b]);
  });
  fc.assert(property, RUNS);
});

test("a quotient reads back from its text", () => {
  const property = fc.property(
    numbers,
    numbers.filter((n) => n !== 0),
    (a, b) => {
      const text = formatNumber(divide(a, b));
      expect(compareNumbers(parseNumber(text), divide(a, b))).toBe(0);
    },
  );
  fc.assert(property, RUNS);
});
