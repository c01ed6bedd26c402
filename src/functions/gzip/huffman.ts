interface Bundle {
  readonly weight: number;
  readonly symbols: readonly number[];
}

/** The length of each symbol's code, none over `maxLength`, by the package-merge algorithm. */
export function codeLengths(frequencies: readonly number[], maxLength: number): number[] {
  const lengths = frequencies.map(() => 0);
  const leaves = frequencies
    .flatMap((weight, symbol) => (weight > 0 ? [{ weight, symbols: [symbol] }] : []))
    .sort(byWeight);
  let row: Bundle[] = leaves;
  for (let level = 1; level < Math.min(maxLength, leaves.length - 1); level++) {
    // The sort is stable, so a pair goes before a leaf of the same weight.
    row = [...pairUp(row), ...leaves].sort(byWeight);
  }
  for (const { symbols } of row.slice(0, Math.max(1, 2 * leaves.length - 2))) {
    for (const symbol of symbols) lengths[symbol] = (lengths[symbol] ?? 0) + 1;
  }
  return lengths;
}

function byWeight(a: Bundle, b: Bundle): number {
  return a.weight - b.weight;
}

function pairUp(row: readonly Bundle[]): Bundle[] {
  return row.flatMap((second, at) => {
    const first = at % 2 === 1 ? row[at - 1] : undefined;
    return first ? [{ weight: first.weight + second.weight, symbols: [...first.symbols, ...second.symbols] }] : [];
  });
}

/** The canonical code of each symbol (RFC 1951, 3.2.2), with its bits in the order that they are written. */
export function canonicalCodes(lengths: readonly number[]): number[] {
  const codes = lengths.map(() => 0);
  const longest = Math.max(...lengths);
  for (let length = 1, next = 0; length <= longest; length++, next <<= 1) {
    for (const [symbol, own] of lengths.entries()) {
      if (own === length) codes[symbol] = reversed(next++, length);
    }
  }
  return codes;
}

function reversed(code: number, length: number): number {
  let result = 0;
  for (let bit = 0; bit < length; bit++) result = (result << 1) | ((code >> bit) & 1);
  return result;
}
