// The three kinds of block in RFC 1951, section 3.2.
import type { BitWriter } from "./bit-writer.js";
import { canonicalCodes, codeLengths } from "./huffman.js";
import type { Block, Token } from "./matches.js";

/** A symbol of one of the format's alphabets, and the plain bits that follow it. */
interface Item {
  readonly alphabet: "literal" | "distance" | "header";
  readonly symbol: number;
  readonly extra: number;
  readonly extraWidth: number;
}

type Lengths = Partial<Record<Item["alphabet"], readonly number[]>>;

/** One way to write a block: fields of `[bits, width]`, then items in the given codes. */
interface Encoding {
  readonly fields: readonly (readonly [number, number])[];
  readonly items: readonly Item[];
  readonly lengths: Lengths;
}

const END_OF_BLOCK = 256;
const MAX_STORED_BYTES = 0xffff;
const STORED_OVERHEAD_BYTES = 5;
const HEADER_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
const FIXED_LENGTHS: Lengths = {
  literal: Array.from({ length: 288 }, (_, symbol) => (symbol < 144 || symbol >= 280 ? 8 : symbol < 256 ? 9 : 7)),
  distance: new Array<number>(30).fill(5),
};

function item(alphabet: Item["alphabet"], symbol: number, extra = 0, extraWidth = 0): Item {
  return { alphabet, symbol, extra, extraWidth };
}

/** Symbols stand for ranges that double in size after every `2^groupBits` of them. */
function ranged(alphabet: Item["alphabet"], firstSymbol: number, n: number, groupBits: number): Item {
  const width = Math.max(0, 31 - Math.clz32(n) - groupBits);
  return item(alphabet, firstSymbol + (width << groupBits) + (n >> width), n & ((1 << width) - 1), width);
}

function itemsOf(token: Token): Item[] {
  if (typeof token === "number") return [item("literal", token)];
  const length = token.length === 258 ? item("literal", 285) : ranged("literal", 257, token.length - 3, 2);
  return [length, ranged("distance", 0, token.distance - 1, 1)];
}

/** Up to the last symbol in use. An alphabet must have one, even if nothing uses it. */
function frequencies(items: readonly Item[], alphabet: Item["alphabet"]): number[] {
  const counts: number[] = [];
  for (const each of items) if (each.alphabet === alphabet) counts[each.symbol] = (counts[each.symbol] ?? 0) + 1;
  return counts.length === 0 ? [1] : Array.from(counts, (count) => count ?? 0);
}

/** The next step in run-length coding `run` more of one code length, and how many it covers. */
function headerItem(length: number, run: number, repeats: boolean): [Item, number] {
  if (length === 0 && run >= 11) return [item("header", 18, Math.min(run, 138) - 11, 7), Math.min(run, 138)];
  if (length === 0 && run >= 3) return [item("header", 17, run - 3, 3), run];
  if (repeats && run >= 3) return [item("header", 16, Math.min(run, 6) - 3, 2), Math.min(run, 6)];
  return [item("header", length), 1];
}

function headerItems(lengths: readonly number[]): Item[] {
  const items: Item[] = [];
  for (let at = 0; at < lengths.length; ) {
    const length = lengths[at] as number;
    let run = 1;
    while (lengths[at + run] === length) run++;
    const [next, covered] = headerItem(length, run, lengths[at - 1] === length);
    items.push(next);
    at += covered;
  }
  return items;
}

function dynamicEncoding(items: readonly Item[]): Encoding {
  const literal = codeLengths(frequencies(items, "literal"), 15);
  const distance = codeLengths(frequencies(items, "distance"), 15);
  const table = headerItems([...literal, ...distance]);
  const header = codeLengths(frequencies(table, "header"), 7);
  const listed = HEADER_ORDER.slice(0, Math.max(4, HEADER_ORDER.findLastIndex((symbol) => header[symbol]) + 1));
  const fields: Encoding["fields"] = [
    [0b100, 3],
    [literal.length - 257, 5],
    [distance.length - 1, 5],
    [listed.length - 4, 4],
    ...listed.map((symbol) => [header[symbol] ?? 0, 3] as const),
  ];
  return { fields, items: [...table, ...items], lengths: { literal, distance, header } };
}

/** As Go estimates it, which counts one distance even in a block that has none. */
function sizeInBits({ fields, items, lengths }: Encoding): number {
  let size = items.some(({ alphabet }) => alphabet === "distance") ? 0 : (lengths.distance?.[0] ?? 0);
  for (const [, width] of fields) size += width;
  for (const { alphabet, symbol, extraWidth } of items) size += (lengths[alphabet]?.[symbol] ?? 0) + extraWidth;
  return size;
}

function writeEncoded(writer: BitWriter, { fields, items, lengths }: Encoding): void {
  const codes = new Map(Object.entries(lengths).map(([alphabet, own]) => [alphabet, canonicalCodes(own)]));
  for (const [bits, width] of fields) writer.write(bits, width);
  for (const { alphabet, symbol, extra, extraWidth } of items) {
    writer.write(codes.get(alphabet)?.[symbol] ?? 0, lengths[alphabet]?.[symbol] ?? 0);
    writer.write(extra, extraWidth);
  }
}

export function writeStored(writer: BitWriter, raw: Buffer, isLast: boolean): void {
  writer.write(Number(isLast), 3);
  writer.alignToByte();
  writer.write(raw.length, 16);
  writer.write(~raw.length & 0xffff, 16);
  for (const byte of raw) writer.write(byte, 8);
}

/** Writes a block in whichever kind is smallest. */
export function writeBlock(writer: BitWriter, { tokens, raw }: Block): void {
  const items = [...tokens.flatMap(itemsOf), item("literal", END_OF_BLOCK)];
  const fixed: Encoding = { fields: [[0b010, 3]], items, lengths: FIXED_LENGTHS };
  const dynamic = dynamicEncoding(items);
  const best = sizeInBits(dynamic) < sizeInBits(fixed) ? dynamic : fixed;
  const storable = raw !== undefined && raw.length <= MAX_STORED_BYTES;
  if (storable && (raw.length + STORED_OVERHEAD_BYTES) * 8 < sizeInBits(best)) writeStored(writer, raw, false);
  else writeEncoded(writer, best);
}
