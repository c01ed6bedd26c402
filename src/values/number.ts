import {
  type BigFloat,
  bitLength,
  DOUBLE_PRECISION,
  exactSum,
  FULL_PRECISION,
  infinity,
  positional,
  quotient,
  rounded,
  shortestDigits,
  withoutTrailingZeros,
} from "./big-float.js";

/** A JS number when, and only when, it is a safe integer. */
export type Num = number | BigFloat;

/** An operation with no answer, such as `0 / 0`. */
export class ArithmeticError extends Error {}

const SMALL_INTEGER = /^-?\d{1,15}$/;
const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/;
const INFINITE = /^[+-]?[Ii]nf$/;
const MAX_DIGITS = 100_000;
/** Up to this many digits, a decimal is itself the shortest form of its nearest 512-bit number. */
const FAITHFUL_DIGITS = 150;

/** Finding the shortest digits is slow, and most numbers are only read and written again. */
const texts = new WeakMap<BigFloat, string>();

export function toBigFloat(n: Num): BigFloat {
  return typeof n === "number" ? rounded(BigInt(n), 0, FULL_PRECISION) : n;
}

function narrow(n: BigFloat): Num {
  if (n.exponent < 0 || n.exponent + bitLength(n.mantissa) > DOUBLE_PRECISION) return n;
  return Number(n.mantissa) * 2 ** n.exponent;
}

/** Undefined for text that is no decimal number, or has over 100,000 digits when written out. */
export function parseNumber(text: string): Num | undefined {
  if (SMALL_INTEGER.test(text)) return Number(text) + 0;
  if (INFINITE.test(text)) return infinity(text.startsWith("-"));
  const [, sign, whole = "", fraction = "", power = "0"] = DECIMAL.exec(text) ?? [];
  if (whole === "" && fraction === "") return undefined;
  const digits = (whole + fraction).replace(/^0+/, "");
  if (digits === "") return 0;
  const decimal = withoutTrailingZeros({ digits, exponent: Number(power) - fraction.length });
  if (decimal.digits.length + Math.abs(decimal.exponent) > MAX_DIGITS) return undefined;
  const mantissa = BigInt(sign + decimal.digits);
  const fives = 5n ** BigInt(Math.abs(decimal.exponent));
  const n = narrow(
    decimal.exponent >= 0
      ? rounded(mantissa * fives, decimal.exponent, FULL_PRECISION)
      : quotient(mantissa, fives, decimal.exponent, FULL_PRECISION),
  );
  if (typeof n !== "number" && decimal.digits.length <= FAITHFUL_DIGITS) {
    texts.set(n, (sign === "-" ? "-" : "") + positional(decimal));
  }
  return n;
}

/** The shortest decimal that reads back as the same number, never with an exponent. */
export function formatNumber(n: Num): string {
  if (typeof n === "number") return String(n);
  if (isInfinite(n)) return n.mantissa < 0n ? "-Inf" : "+Inf";
  let text = texts.get(n);
  if (text === undefined) {
    text = (n.mantissa < 0n ? "-" : "") + positional(withoutTrailingZeros(shortestDigits(n)));
    texts.set(n, text);
  }
  return text;
}

/** Like `formatNumber`, but with every digit of a 64-bit integer that came from a double, as a provider receives it. */
export function formatStoredNumber(n: Num): string {
  return typeof n !== "number" && fitsInt64(n) ? String(toBigInt(n)) : formatNumber(n);
}

export function fitsInt64(n: Num): boolean {
  return isInteger(n) && BigInt.asIntN(64, toBigInt(n)) === toBigInt(n);
}

export function fromFloat(x: number): Num {
  if (Number.isSafeInteger(x)) return x + 0;
  if (Number.isNaN(x)) throw new ArithmeticError("the result is not a number");
  if (!Number.isFinite(x)) return infinity(x < 0);
  let scaled = x;
  let exponent = 0;
  for (; !Number.isInteger(scaled); exponent -= 32) scaled *= 2 ** 32;
  return rounded(BigInt(scaled), exponent, DOUBLE_PRECISION);
}

export function toFloat(n: Num): number {
  if (typeof n === "number") return n;
  const { mantissa, exponent } = isInfinite(n) ? n : rounded(n.mantissa, n.exponent, DOUBLE_PRECISION);
  // In two steps, because 2^exponent alone can underflow where the product does not.
  return Number(mantissa) * 2 ** Math.floor(exponent / 2) * 2 ** Math.ceil(exponent / 2);
}

export function fromBigInt(n: bigint): Num {
  return narrow(rounded(n, 0, Math.max(FULL_PRECISION, bitLength(n))));
}

/** The whole part of a finite number. */
export function toBigInt(n: Num): bigint {
  if (typeof n === "number") return BigInt(n);
  return n.exponent >= 0 ? n.mantissa << BigInt(n.exponent) : n.mantissa / (1n << BigInt(-n.exponent));
}

export function isInfinite(n: Num): boolean {
  return typeof n !== "number" && n.exponent === Number.POSITIVE_INFINITY;
}

export function isInteger(n: Num): boolean {
  return typeof n === "number" || (n.exponent >= 0 && !isInfinite(n));
}

export function signOf(n: Num): number {
  if (typeof n === "number") return Math.sign(n);
  return n.mantissa < 0n ? -1 : 1;
}

/** Fractions that print alike are equal, so a provider's 64-bit 0.1 is the 0.1 of the configuration. */
export function compareNumbers(a: Num, b: Num): number {
  if (typeof a === "number" && typeof b === "number") return Math.sign(a - b);
  if (isInfinite(a) || isInfinite(b))
    return Math.sign((isInfinite(a) ? signOf(a) : 0) - (isInfinite(b) ? signOf(b) : 0));
  const x = toBigFloat(a);
  const y = toBigFloat(b);
  if (x.precision !== y.precision && x.exponent < 0 && y.exponent < 0 && formatNumber(x) === formatNumber(y)) return 0;
  const [difference] = exactSum(x, { ...y, mantissa: -y.mantissa });
  return Number(difference > 0n) - Number(difference < 0n);
}

export function negate(n: Num): Num {
  return typeof n === "number" ? 0 - n : { ...n, mantissa: -n.mantissa };
}

export function add(a: Num, b: Num): Num {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a + b)) return a + b;
  if (isInfinite(a) || isInfinite(b)) return fromFloat(roughly(a) + roughly(b));
  const x = toBigFloat(a);
  const y = toBigFloat(b);
  return narrow(rounded(...exactSum(x, y), Math.max(x.precision, y.precision)));
}

export function subtract(a: Num, b: Num): Num {
  return add(a, negate(b));
}

export function multiply(a: Num, b: Num): Num {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a * b)) return a * b + 0;
  if (isInfinite(a) || isInfinite(b)) return fromFloat(roughly(a) * roughly(b));
  const x = toBigFloat(a);
  const y = toBigFloat(b);
  const product = rounded(x.mantissa * y.mantissa, x.exponent + y.exponent, FULL_PRECISION);
  return narrow({ ...product, precision: Math.max(x.precision, y.precision, bitLength(product.mantissa)) });
}

export function divide(a: Num, b: Num): Num {
  if (b === 0 || isInfinite(a) || isInfinite(b)) return fromFloat(roughly(a) / roughly(b));
  if (typeof a === "number" && typeof b === "number" && a % b === 0) return a / b + 0;
  const x = toBigFloat(a);
  const y = toBigFloat(b);
  return narrow(quotient(x.mantissa, y.mantissa, x.exponent - y.exponent, Math.max(x.precision, y.precision)));
}

/** Has the sign of `a`. As in Terraform, `a % 0` is `a`. */
export function modulo(a: Num, b: Num): Num {
  if (isInfinite(a) || isInfinite(b)) return multiply(a, b);
  if (b === 0) return a;
  if (typeof a === "number" && typeof b === "number") return (a % b) + 0;
  const ratio = divide(a, b);
  if (isInfinite(ratio)) throw new ArithmeticError("the quotient is too large");
  return subtract(a, multiply(b, fromBigInt(toBigInt(ratio))));
}

/** Next to an infinity or a division by zero, only the sign of a finite number matters. */
function roughly(n: Num): number {
  return isInfinite(n) ? signOf(n) * Number.POSITIVE_INFINITY : signOf(n);
}
