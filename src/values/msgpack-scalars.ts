// Numbers and unknown values, as the provider protocol writes them.
import { bitLength, DOUBLE_PRECISION } from "./big-float.js";
import { ConversionError } from "./conversion-error.js";
import { MsgpackReader } from "./msgpack-reader.js";
import { MsgpackWriter } from "./msgpack-writer.js";
import { fitsInt64, formatNumber, isInfinite, type Num, parseNumber, toBigInt, toFloat } from "./number.js";
import { refinedUnknown } from "./refine.js";
import { type Type, withoutOptional } from "./type.js";
import { type Refinements, type UnknownValue, unknownValue, type Value } from "./value.js";

const PLAIN_UNKNOWN = 0;
const REFINED_UNKNOWN = 12;
const EMPTY_PAYLOAD = new Uint8Array(1);
const KEYS = { notNull: 1, prefix: 2, min: 3, max: 4, minLength: 5, maxLength: 6 } as const;
/** Providers refuse refinements of over 1,024 bytes. */
const MAX_REFINEMENT_BYTES = 1024;
const SMALLEST_DOUBLE_EXPONENT = -1074;

export function writeNumber(writer: MsgpackWriter, n: Num): void {
  if (typeof n === "number") writer.integer(n);
  else if (fitsInt64(n)) writer.integer(toBigInt(n));
  else if (isInfinite(n)) writer.float(toFloat(n));
  else if (n.exponent < 0 && n.exponent >= SMALLEST_DOUBLE_EXPONENT && bitLength(n.mantissa) <= DOUBLE_PRECISION) {
    writer.float(toFloat(n));
  } else writer.string(formatNumber(n));
}

export function readNumber(reader: MsgpackReader): Num {
  const item = reader.numberOrText();
  const n = typeof item === "string" ? parseNumber(item) : item;
  if (n === undefined) throw new ConversionError("a number is required");
  return n;
}

export function writeUnknown(writer: MsgpackWriter, { type, refinements }: UnknownValue): void {
  const payload = type.kind === "dynamic" ? undefined : encodeRefinements(refinements);
  if (payload && payload.length <= MAX_REFINEMENT_BYTES) writer.extension(REFINED_UNKNOWN, payload);
  else writer.extension(PLAIN_UNKNOWN, EMPTY_PAYLOAD);
}

function encodeRefinements(refinements: Refinements): Uint8Array | undefined {
  const names = (Object.keys(KEYS) as (keyof typeof KEYS)[]).filter(
    (name) => refinements[name] || refinements[name] === 0,
  );
  if (names.length === 0) return undefined;
  const writer = new MsgpackWriter();
  return writer.collect(() => writeRefinements(writer, refinements, names));
}

function writeRefinements(
  writer: MsgpackWriter,
  refinements: Refinements,
  names: readonly (keyof Refinements)[],
): void {
  writer.map(names.length);
  for (const name of names) {
    const fact = refinements[name];
    writer.integer(KEYS[name]);
    if (typeof fact === "string") writer.string(fact);
    else if (typeof fact === "number") writer.integer(fact);
    else if (typeof fact === "object") {
      writer.array(2);
      writeNumber(writer, fact.value);
      writer.bool(fact.inclusive);
    } else writer.bool(false);
  }
}

/** Every extension stands for an unknown, whatever its code. */
export function readUnknown(code: number, payload: Uint8Array, wanted: Type): Value {
  const type = withoutOptional(wanted);
  if (code !== REFINED_UNKNOWN || payload.length <= 1) return unknownValue(type);
  const reader = new MsgpackReader(payload);
  let refinements: Refinements = {};
  for (let left = reader.map(); left > 0; left--) {
    const fact = readRefinement(reader);
    // Refinements are only hints, so those from a later protocol can be left unread.
    if (fact === undefined) break;
    refinements = { ...refinements, ...fact };
  }
  return refinedUnknown(type, refinements);
}

function readRefinement(reader: MsgpackReader): Refinements | undefined {
  switch (readNumber(reader)) {
    case KEYS.notNull:
      return reader.bool() ? {} : { notNull: true };
    case KEYS.prefix:
      return { prefix: reader.string() };
    case KEYS.min:
      return { min: readBound(reader) };
    case KEYS.max:
      return { max: readBound(reader) };
    case KEYS.minLength:
      return { minLength: readLength(reader) };
    case KEYS.maxLength:
      return { maxLength: readLength(reader) };
    default:
      return undefined;
  }
}

function readBound(reader: MsgpackReader): Refinements["min"] {
  if (reader.array() !== 2) throw new ConversionError("the bound of an unknown number is not valid");
  return { value: readNumber(reader), inclusive: reader.bool() };
}

function readLength(reader: MsgpackReader): number | undefined {
  const length = readNumber(reader);
  return typeof length === "number" && length >= 0 ? length : undefined;
}
