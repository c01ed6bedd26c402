/** A byte as it is, or a copy of earlier bytes. */
export type Token = number | Copy;

interface Copy {
  readonly length: number;
  readonly distance: number;
}

export interface Block {
  readonly tokens: readonly Token[];
  /** The bytes that the tokens stand for, unless their start has left the window. */
  readonly raw: Buffer | undefined;
}

const WINDOW = 32_768;
const MIN_LENGTH = 4;
const MAX_LENGTH = 258;
/** A copy this long is taken without looking for a better one at the next byte. */
const LONG_ENOUGH = 16;
/** A copy this long ends the search. */
const BEST_NEEDED = 128;
const MAX_CANDIDATES = 128;
const MAX_DISTANCE_OF_SHORTEST = 4096;
const TOKENS_PER_BLOCK = 16_384;
const HASH_BITS = 17;
const HASH_MULTIPLIER = 0x1e35a7bd;

/** For each position, the nearest earlier one whose next four bytes hash alike, or -1. */
function chainPositions(input: Buffer): Int32Array {
  const latest = new Int32Array(1 << HASH_BITS).fill(-1);
  const earlier = new Int32Array(input.length).fill(-1);
  for (let at = 0; at + MIN_LENGTH <= input.length; at++) {
    const hash = Math.imul(input.readUInt32BE(at), HASH_MULTIPLIER) >>> (32 - HASH_BITS);
    earlier[at] = latest[hash] ?? -1;
    latest[hash] = at;
  }
  return earlier;
}

function longestCopy(input: Buffer, earlier: Int32Array, at: number, oldest: number): Copy | undefined {
  const limit = Math.min(MAX_LENGTH, input.length - at);
  let best: Copy | undefined;
  let candidate = earlier[at] ?? -1;
  for (let tries = 0; tries < MAX_CANDIDATES && candidate >= oldest; tries++) {
    const distance = at - candidate;
    let length = 0;
    while (length < limit && input[candidate + length] === input[at + length]) length++;
    const worthwhile = length > MIN_LENGTH || (length === MIN_LENGTH && distance <= MAX_DISTANCE_OF_SHORTEST);
    if (worthwhile && length > (best?.length ?? 0)) best = { length, distance };
    if (length >= Math.min(limit, BEST_NEEDED)) break;
    candidate = earlier[candidate] ?? -1;
  }
  return best;
}

/** Lazy matching: a copy gives way to a longer one that starts a byte later. */
export function* tokenize(input: Buffer): Generator<Block> {
  const earlier = chainPositions(input);
  // The buffer holds two windows, and moves on by one when the longest copy would no longer fit.
  let bufferStart = 0;
  const search = (at: number): Copy | undefined => {
    const bufferEnd = bufferStart + 2 * WINDOW;
    if (bufferEnd < input.length && bufferEnd - at < MIN_LENGTH + MAX_LENGTH) bufferStart += WINDOW;
    return longestCopy(input, earlier, at, Math.max(bufferStart, at - WINDOW));
  };
  let tokens: Token[] = [];
  let blockStart = 0;
  let copy = search(0);
  for (let at = 0; at < input.length; ) {
    const next = copy && copy.length >= LONG_ENOUGH ? undefined : search(at + 1);
    const taken = copy && copy.length >= (next?.length ?? 0) ? copy : undefined;
    tokens.push(taken ?? (input[at] as number));
    at += taken?.length ?? 1;
    if (tokens.length === TOKENS_PER_BLOCK || at === input.length) {
      yield { tokens, raw: blockStart >= bufferStart ? input.subarray(blockStart, at) : undefined };
      tokens = [];
      blockStart = at;
    }
    copy = taken ? search(at) : next;
  }
}
