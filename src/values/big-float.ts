/**
 * `mantissa × 2^exponent`, rounded to `precision` bits. Terraform computes in 512-bit binary floating point, and a
 * quotient that lands in a state or a resource name must have the same digits here, which no decimal library gives.
 */
export interface BigFloat {
  /** Odd, or zero. */
  readonly mantissa: bigint;
  /** `Infinity` for an infinite number. */
  readonly exponent: number;
  readonly precision: number;
}

export const FULL_PRECISION = 512;
export const DOUBLE_PRECISION = 53;
/** Beyond this a result overflows to infinity or zero, so that no number takes long to print. */
const MAX_EXPONENT = 400_000;

export function magnitude(n: bigint): bigint {
  return n < 0n ? -n : n;
}

export function bitLength(n: bigint): number {
  const hex = magnitude(n).toString(16);
  return hex.length * 4 + 28 - Math.clz32(Number.parseInt(hex.charAt(0), 16));
}

export function infinity(negative: boolean): BigFloat {
  return { mantissa: negative ? -1n : 1n, exponent: Number.POSITIVE_INFINITY, precision: FULL_PRECISION };
}

/** Shifts right, rounding to the nearest and a tie to the even. */
function roundedShift(n: bigint, bits: number): bigint {
  const shift = BigInt(bits);
  const kept = n >> shift;
  const dropped = n - (kept << shift);
  const half = 1n << (shift - 1n);
  return dropped > half || (dropped === half && (kept & 1n) === 1n) ? kept + 1n : kept;
}

export function rounded(mantissa: bigint, exponent: number, precision: number): BigFloat {
  const excess = Math.max(0, bitLength(mantissa) - precision);
  const kept = excess > 0 ? roundedShift(mantissa, excess) : mantissa;
  if (kept === 0n || exponent + excess < -MAX_EXPONENT) return { mantissa: 0n, exponent: 0, precision };
  if (exponent + excess > MAX_EXPONENT) return infinity(kept < 0n);
  const zeros = bitLength(kept & -kept) - 1;
  return { mantissa: kept >> BigInt(zeros), exponent: exponent + excess + zeros, precision };
}

export function quotient(dividend: bigint, divisor: bigint, exponent: number, precision: number): BigFloat {
  const shift = Math.max(0, precision + 2 + bitLength(divisor) - bitLength(dividend));
  const scaled = magnitude(dividend) << BigInt(shift);
  const whole = scaled / magnitude(divisor);
  // One more bit records a remainder, which must not round as a tie.
  const sticky = (whole << 1n) | (whole * magnitude(divisor) === scaled ? 0n : 1n);
  return rounded(dividend < 0n === divisor < 0n ? sticky : -sticky, exponent - shift - 1, precision);
}

/** The exact sum of two finite numbers, as a mantissa and an exponent. */
export function exactSum(a: BigFloat, b: BigFloat): [bigint, number] {
  const exponent = Math.min(a.exponent, b.exponent);
  return [(a.mantissa << BigInt(a.exponent - exponent)) + (b.mantissa << BigInt(b.exponent - exponent)), exponent];
}

/** `digits × 10^exponent`. */
export interface DecimalDigits {
  readonly digits: string;
  readonly exponent: number;
}

function expand(mantissa: bigint, exponent: number): DecimalDigits {
  return exponent >= 0
    ? { digits: (mantissa << BigInt(exponent)).toString(), exponent: 0 }
    : { digits: (mantissa * 5n ** BigInt(-exponent)).toString(), exponent };
}

/** Every digit of a finite number's magnitude. */
export function exactDigits(n: BigFloat): DecimalDigits {
  return expand(magnitude(n.mantissa), n.exponent);
}

/** Keeps the first `count` digits, rounding to the nearest and a tie to the even. */
export function roundDigits(decimal: DecimalDigits, count: number): DecimalDigits {
  const { digits, exponent } = decimal;
  if (count >= digits.length) return decimal;
  const keptExponent = exponent + digits.length - count;
  if (count < 0) return { digits: "0", exponent: keptExponent };
  const kept = BigInt(digits.slice(0, count));
  const dropped = digits.slice(count);
  const up = /^50*$/.test(dropped) ? kept % 2n === 1n : dropped >= "5";
  return { digits: String(up ? kept + 1n : kept), exponent: keptExponent };
}

/** The fewest digits that lie within half a last bit of a finite, non-zero number's magnitude. */
export function shortestDigits(n: BigFloat): DecimalDigits {
  const spare = n.precision + 1 - bitLength(n.mantissa);
  const middle = magnitude(n.mantissa) << BigInt(spare);
  const exact = expand(middle, n.exponent - spare);
  const value = BigInt(exact.digits);
  // Only an even mantissa owns the ends of its interval.
  const reach = value / middle - ((middle & 2n) === 0n ? 0n : 1n);
  let unit = 10n ** BigInt(exact.digits.length - 1);
  for (let count = 1; ; count++, unit /= 10n) {
    const below = value % unit;
    const down = below <= reach;
    const up = unit - below <= reach;
    if (down && up) return roundDigits(exact, count);
    if (down || up) {
      return { digits: String(value / unit + (up ? 1n : 0n)), exponent: exact.exponent + exact.digits.length - count };
    }
  }
}

export function withoutTrailingZeros({ digits, exponent }: DecimalDigits): DecimalDigits {
  let end = digits.length;
  while (end > 1 && digits[end - 1] === "0") end--;
  return { digits: digits.slice(0, end), exponent: exponent + digits.length - end };
}

/** Writes digits with no exponent. */
export function positional({ digits, exponent }: DecimalDigits): string {
  if (exponent >= 0) return digits === "0" ? digits : digits + "0".repeat(exponent);
  const padded = digits.padStart(1 - exponent, "0");
  return `${padded.slice(0, exponent)}.${padded.slice(exponent)}`;
}

/** Writes digits as `d.ddde+XX`, with `fraction` digits or more after the point. */
export function scientific({ digits, exponent }: DecimalDigits, fraction = 0): string {
  const power = digits === "0" ? 0 : exponent + digits.length - 1;
  const rest = digits.slice(1).padEnd(fraction, "0");
  return `${digits.charAt(0)}${rest && `.${rest}`}e${power < 0 ? "-" : "+"}${String(Math.abs(power)).padStart(2, "0")}`;
}

/** As `%g` does: with an exponent when that is below -4 or reaches `threshold`. */
export function general(decimal: DecimalDigits, threshold: number): string {
  const trimmed = withoutTrailingZeros(decimal);
  const power = trimmed.exponent + trimmed.digits.length - 1;
  return power < -4 || power >= threshold ? scientific(trimmed) : positional(trimmed);
}
