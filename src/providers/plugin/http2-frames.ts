// The framing layer of HTTP/2, from RFC 9113.

export const PREFACE = Buffer.from("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");

export const FRAME = { data: 0, headers: 1, reset: 3, settings: 4, ping: 6, goAway: 7, window: 8, continuation: 9 };
export const FLAG = { endStream: 1, acknowledge: 1, endHeaders: 4, padded: 8, priority: 32 };
export const SETTING = { headerTableSize: 1, enablePush: 2, maxStreams: 3, initialWindow: 4 };

export const DEFAULT_WINDOW = 65_535;
export const LARGEST_WINDOW = 2 ** 31 - 1;
/** Every peer accepts a payload this long. */
export const LONGEST_PAYLOAD = 16_384;

const HEADER_BYTES = 9;
const PRIORITY_BYTES = 5;
const SETTING_BYTES = 6;

export interface Frame {
  readonly type: number;
  readonly flags: number;
  /** Zero for the connection as a whole. */
  readonly stream: number;
  readonly payload: Buffer;
}

export function encodeFrames(frames: readonly Frame[]): Buffer {
  const bytes = Buffer.allocUnsafe(frames.reduce((sum, { payload }) => sum + HEADER_BYTES + payload.length, 0));
  let at = 0;
  for (const { type, flags, stream, payload } of frames) {
    bytes.writeUIntBE(payload.length, at, 3);
    bytes[at + 3] = type;
    bytes[at + 4] = flags;
    bytes.writeUInt32BE(stream, at + 5);
    bytes.set(payload, at + HEADER_BYTES);
    at += HEADER_BYTES + payload.length;
  }
  return bytes;
}

/** Passes on each whole frame, and returns the bytes of the unfinished one after them. */
export function decodeFrames(bytes: Buffer, onFrame: (frame: Frame) => void): Buffer {
  let at = 0;
  while (at + HEADER_BYTES <= bytes.length) {
    const end = at + HEADER_BYTES + bytes.readUIntBE(at, 3);
    if (end > bytes.length) break;
    const payload = bytes.subarray(at + HEADER_BYTES, end);
    onFrame({ type: bytes.readUInt8(at + 3), flags: bytes.readUInt8(at + 4), stream: read31(bytes, at + 5), payload });
    at = end;
  }
  return bytes.subarray(at);
}

/** Stream ids and window sizes leave their top bit reserved. */
export function read31(bytes: Buffer, at = 0): number {
  return bytes.readUInt32BE(at) & LARGEST_WINDOW;
}

/** The payload of a data or headers frame, without padding or priority. */
export function contentOf({ type, flags, payload }: Frame): Buffer {
  const priority = type === FRAME.headers && flags & FLAG.priority ? PRIORITY_BYTES : 0;
  if (flags & FLAG.padded) return payload.subarray(1 + priority, payload.length - payload.readUInt8(0));
  return priority === 0 ? payload : payload.subarray(priority);
}

export function settingsFrame(settings: readonly (readonly [id: number, value: number])[]): Frame {
  const payload = Buffer.alloc(settings.length * SETTING_BYTES);
  settings.forEach(([id, value], index) => {
    payload.writeUInt32BE(value, payload.writeUInt16BE(id, index * SETTING_BYTES));
  });
  return { type: FRAME.settings, flags: 0, stream: 0, payload };
}

export function* settingsIn({ payload }: Frame): Iterable<[id: number, value: number]> {
  for (let at = 0; at < payload.length; at += SETTING_BYTES)
    yield [payload.readUInt16BE(at), payload.readUInt32BE(at + 2)];
}

export function windowFrame(stream: number, increment: number): Frame {
  const payload = Buffer.alloc(4);
  payload.writeUInt32BE(increment);
  return { type: FRAME.window, flags: 0, stream, payload };
}

/** Headers in the plainest form of RFC 7541, which holds for ASCII names and values of under 127 bytes. */
export function literalHeaders(headers: Readonly<Record<string, string>>): Buffer {
  const sized = (text: string): string => String.fromCharCode(text.length) + text;
  const fields = Object.entries(headers).map(([name, value]) => `\0${sized(name)}${sized(value)}`);
  return Buffer.from(fields.join(""), "latin1");
}
