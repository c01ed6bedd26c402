import { ArgumentError, type FunctionDefinition } from "../hcl/scope.js";
import { tryConvert } from "../values/convert.js";
import {
  add,
  compareNumbers,
  fromBigInt,
  fromFloat,
  isInfinite,
  isInteger,
  type Num,
  negate,
  signOf,
  toBigInt,
  toFloat,
} from "../values/number.js";
import { listOf, NUMBER } from "../values/type.js";
import { isSequence, isWhollyKnown, listValue, numberValue, type Value } from "../values/value.js";
import { define, defineVariadic, type Family, integer, number, pending, value } from "./define.js";

const MAX_RANGE_LENGTH = 1024;
const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const MAX_PARSED_DIGITS = 50_000;

function unary(operation: (n: Num) => Num): FunctionDefinition {
  return define([number("num")], NUMBER, (n) => numberValue(operation(n)));
}

function roundToward(direction: 1 | -1, n: Num): Num {
  if (isInteger(n) || isInfinite(n)) return n;
  return fromBigInt(toBigInt(n) + BigInt(signOf(n) === direction ? direction : 0));
}

function extreme(direction: 1 | -1): FunctionDefinition {
  return defineVariadic([], number("numbers"), NUMBER, (numbers) => {
    if (numbers.length === 0) throw new ArgumentError("at least one number is required");
    return numberValue(numbers.reduce((best, n) => (compareNumbers(n, best) === direction ? n : best)));
  });
}

function inDoubles(second: string, operation: (a: number, b: number) => number): FunctionDefinition {
  return define([number("num"), number(second)], NUMBER, (a, b) => {
    if ([a, b].some((n) => !isInfinite(n) && !Number.isFinite(toFloat(n)))) {
      throw new ArgumentError("the number is too large for this function, which works in 64 bits");
    }
    return numberValue(fromFloat(operation(toFloat(a), toFloat(b))));
  });
}

/** Multiplies out by squaring, which gives the last digits that Terraform gives; `**` rounds differently. */
function power(base: number, exponent: number): number {
  if (base === 1) return 1;
  const direct = base ** exponent;
  const size = Math.abs(exponent);
  if (!Number.isFinite(direct) || Math.abs(direct) < 1e-300 || !Number.isFinite(size) || size === 0.5) return direct;
  const whole = Math.ceil(size - 0.5);
  let product = whole === size ? 1 : Math.exp((size - whole) * Math.log(base));
  for (let left = whole, square = base; left > 0; left = Math.floor(left / 2), square *= square) {
    if (left % 2 === 1) product *= square;
  }
  return exponent < 0 ? 1 / product : product;
}

function parseInteger(input: Value, base: number): Value {
  if (input.kind !== "string") throw new ArgumentError("a string is required", 0);
  if (base < 2 || base > DIGITS.length) throw new ArgumentError("the base must be from 2 to 62", 1);
  const unsigned = input.value.replace(/^[+-]/, "");
  if (unsigned.length > MAX_PARSED_DIGITS) throw new ArgumentError("the number has too many digits", 0);
  const digits = [...unsigned].map((char) => DIGITS.indexOf(base <= 36 && char <= "Z" ? char.toLowerCase() : char));
  if (digits.length === 0 || digits.some((digit) => digit < 0 || digit >= base)) {
    throw new ArgumentError(`the text is not a whole number in base ${base}`, 0);
  }
  const total = digits.reduce((sum, digit) => sum * BigInt(base) + BigInt(digit), 0n);
  return numberValue(fromBigInt(input.value.startsWith("-") ? -total : total));
}

function sum(numbers: Value): Value {
  if (!isSequence(numbers)) throw new ArgumentError("a list, set or tuple of numbers is required", 0);
  if (numbers.items.length === 0) throw new ArgumentError("an empty list has no sum", 0);
  if (!isWhollyKnown(numbers)) return pending(NUMBER);
  const terms = numbers.items.map((item, at) => {
    const term = tryConvert(item, NUMBER);
    if (term?.kind !== "number") throw new ArgumentError(`element ${at} is not a number`, 0);
    return term.value;
  });
  return numberValue(terms.reduce((total, term) => add(total, term)));
}

function range(params: readonly Num[]): Value {
  if (params.length < 1 || params.length > 3) throw new ArgumentError("one, two or three arguments are required");
  const [start = 0, end = 0, given] = params.length === 1 ? [0, ...params] : params;
  const direction = compareNumbers(end, start);
  const step = given ?? (direction || 1);
  if (direction !== 0 && signOf(step) !== direction) {
    throw new ArgumentError("the step must lead from the start toward the limit", 2);
  }
  const items: Value[] = [];
  for (let n = start; direction !== 0 && compareNumbers(end, n) === direction; n = add(n, step)) {
    if (items.length === MAX_RANGE_LENGTH) throw new ArgumentError(`a range holds at most ${MAX_RANGE_LENGTH} numbers`);
    items.push(numberValue(n));
  }
  return listValue(NUMBER, items);
}

export const NUMERIC_FUNCTIONS: Family = {
  abs: unary((n) => (signOf(n) < 0 ? negate(n) : n)),
  ceil: unary((n) => roundToward(1, n)),
  floor: unary((n) => roundToward(-1, n)),
  log: inDoubles("base", (n, base) => Math.log(n) / Math.log(base)),
  max: extreme(1),
  min: extreme(-1),
  parseint: define([value("number"), integer("base")], NUMBER, parseInteger),
  pow: inDoubles("power", power),
  range: defineVariadic([], number("params"), listOf(NUMBER), range),
  signum: define([integer("num")], NUMBER, (n) => numberValue(Math.sign(n))),
  sum: define([value("list")], NUMBER, sum),
};
