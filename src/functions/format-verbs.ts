import { ArgumentError } from "../hcl/scope.js";
import {
  type DecimalDigits,
  exactDigits,
  general,
  magnitude,
  positional,
  roundDigits,
  scientific,
  shortestDigits,
} from "../values/big-float.js";
import { tryConvert } from "../values/convert.js";
import { encodeJson, quoteJson } from "../values/json.js";
import { formatNumber, isInfinite, isInteger, type Num, signOf, toBigFloat, toBigInt } from "../values/number.js";
import { BOOL, NUMBER, STRING } from "../values/type.js";
import type { Value } from "../values/value.js";
import { countGraphemes, sliceGraphemes } from "./graphemes.js";

/** One `%` sequence of a format string. */
export interface Verb {
  readonly letter: string;
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  /** Which of the values it formats, from zero. */
  readonly position: number;
}

const DEFAULT_PRECISION = 6;
const RADIXES = new Map([
  ["d", { radix: 10, prefix: "" }],
  ["b", { radix: 2, prefix: "0b" }],
  ["o", { radix: 8, prefix: "0" }],
  ["x", { radix: 16, prefix: "0x" }],
  ["X", { radix: 16, prefix: "0x" }],
]);

function unsuitable(verb: Verb, need: string): ArgumentError {
  return new ArgumentError(`%${verb.letter} needs ${need}`, verb.position + 1);
}

/** Takes a wholly known value. */
export function formatValue(verb: Verb, value: Value): string {
  if (verb.letter === "v") return pad(verb, defaultText(verb, value));
  if (value.kind === "null") throw unsuitable(verb, "a value that is not null");
  if (verb.letter === "s" || verb.letter === "q") return formatString(verb, value);
  if (verb.letter === "t") {
    const flag = tryConvert(value, BOOL);
    if (flag?.kind !== "bool") throw unsuitable(verb, "a bool");
    return String(flag.value);
  }
  const n = tryConvert(value, NUMBER);
  if (n?.kind !== "number") throw unsuitable(verb, "a number");
  const integer = RADIXES.get(verb.letter);
  return integer ? formatInteger(verb, n.value, integer.radix, integer.prefix) : formatFloat(verb, n.value);
}

function defaultText({ flags }: Verb, value: Value): string {
  if (flags.includes("#") || (value.kind !== "string" && value.kind !== "number")) return encodeJson(value, value.type);
  if (value.kind === "string") return value.value;
  const n = value.value;
  return isInfinite(n) ? formatNumber(n) : (signOf(n) < 0 ? "-" : "") + shortestGeneral(n);
}

function formatString(verb: Verb, value: Value): string {
  const converted = tryConvert(value, STRING);
  if (converted?.kind !== "string") throw unsuitable(verb, "a string");
  const cut = verb.precision ? sliceGraphemes(converted.value, 0, verb.precision) : converted.value;
  return pad(verb, verb.letter === "q" ? quoteJson(cut) : cut);
}

function pad({ flags, width }: Verb, content: string): string {
  if (width === 0) return content;
  const padding = (flags.includes("0") ? "0" : " ").repeat(Math.max(0, width - countGraphemes(content)));
  return flags.includes("-") ? content + padding : padding + content;
}

function signFor({ flags }: Verb, n: Num): string {
  if (signOf(n) < 0) return "-";
  if (flags.includes("+")) return "+";
  return flags.includes(" ") ? " " : "";
}

function padNumber({ flags, width }: Verb, lead: string, digits: string, withZeros: boolean): string {
  if (withZeros) return lead + digits.padStart(width - lead.length, "0");
  return flags.includes("-") ? (lead + digits).padEnd(width) : (lead + digits).padStart(width);
}

function formatInteger(verb: Verb, n: Num, radix: number, prefix: string): string {
  if (!isInteger(n)) throw unsuitable(verb, "a whole number");
  const { flags, precision } = verb;
  if (n === 0 && precision === 0) return "";
  const digits = magnitude(toBigInt(n))
    .toString(radix)
    .padStart(precision ?? 0, "0");
  const withZeros = flags.includes("0") && !flags.includes("-") && precision === undefined;
  const result = padNumber(verb, signFor(verb, n) + (flags.includes("#") ? prefix : ""), digits, withZeros);
  return verb.letter === "X" ? result.toUpperCase() : result;
}

function formatFloat(verb: Verb, n: Num): string {
  if (isInfinite(n)) return padNumber(verb, signFor(verb, n) || "+", "Inf", false);
  const digits = floatDigits(verb, n);
  const cased = verb.letter === "E" || verb.letter === "G" ? digits.toUpperCase() : digits;
  return padNumber(verb, signFor(verb, n), cased, verb.flags.includes("0"));
}

function floatDigits({ letter, precision }: Verb, n: Num): string {
  const exact = exactDigits(toBigFloat(n));
  const places = precision ?? DEFAULT_PRECISION;
  if (letter === "f") return fixed(exact, places);
  if (letter === "e" || letter === "E") return scientific(significant(exact, places + 1), places);
  return precision === undefined ? shortestGeneral(n) : general(significant(exact, precision || 1), precision || 1);
}

/** Rounding 9.99 up gives one digit more than was asked for. */
function significant(exact: DecimalDigits, count: number): DecimalDigits {
  return roundDigits(roundDigits(exact, count), count);
}

function fixed(exact: DecimalDigits, places: number): string {
  const { digits, exponent } = roundDigits(exact, exact.digits.length + exact.exponent + places);
  return positional({ digits: digits + "0".repeat(exponent + places), exponent: -places });
}

function shortestGeneral(n: Num): string {
  const decimal = typeof n === "number" ? { digits: String(Math.abs(n)), exponent: 0 } : shortestDigits(n);
  return general(decimal, DEFAULT_PRECISION);
}
