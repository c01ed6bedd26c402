const INITIAL_SIZE = 1024;
/** Up to this length, copying ASCII by hand beats a call into the runtime. */
const SHORT_TEXT = 96;

/** Appends MessagePack items to a growing buffer. */
export class MsgpackWriter {
  private buffer = Buffer.allocUnsafe(INITIAL_SIZE);
  private at = 0;

  /** Gives a copy of what `fill` writes. A writer can be used again, which saves allocating its buffer. */
  collect(fill: () => void): Uint8Array {
    this.at = 0;
    fill();
    const bytes = Buffer.allocUnsafe(this.at);
    this.buffer.copy(bytes, 0, 0, this.at);
    return bytes;
  }

  private reserve(size: number): Buffer {
    if (this.at + size > this.buffer.length) {
      const grown = Buffer.allocUnsafe(Math.max(this.at + size, this.buffer.length * 2));
      this.buffer.copy(grown, 0, 0, this.at);
      this.buffer = grown;
    }
    return this.buffer;
  }

  private byte(byte: number): void {
    this.reserve(1)[this.at++] = byte;
  }

  private sized(code: number, length: number, width: 1 | 2 | 4): void {
    this.byte(code);
    this.at = this.reserve(width).writeUIntBE(length, this.at, width);
  }

  /** For the families whose 8, 16 and 32-bit forms have consecutive codes. */
  private header(firstCode: number, length: number): void {
    if (length < 0x100) this.sized(firstCode, length, 1);
    else if (length < 0x10000) this.sized(firstCode + 1, length, 2);
    else this.sized(firstCode + 2, length, 4);
  }

  private raw(bytes: Uint8Array): void {
    this.reserve(bytes.length).set(bytes, this.at);
    this.at += bytes.length;
  }

  nil(): void {
    this.byte(0xc0);
  }

  bool(value: boolean): void {
    this.byte(value ? 0xc3 : 0xc2);
  }

  integer(value: number | bigint): void {
    if (typeof value === "number" && value >= -32 && value < 0x80) this.byte(value & 0xff);
    else if (typeof value === "number" && value >= 0 && value <= 0xffffffff) this.header(0xcc, value);
    else {
      this.byte(0xd3);
      this.at = this.reserve(8).writeBigInt64BE(BigInt(value), this.at);
    }
  }

  float(value: number): void {
    this.byte(0xcb);
    this.at = this.reserve(8).writeDoubleBE(value, this.at);
  }

  string(text: string): void {
    if (text.length <= SHORT_TEXT && this.shortAscii(text)) return;
    const length = Buffer.byteLength(text);
    if (length < 32) this.byte(0xa0 | length);
    else this.header(0xd9, length);
    this.at += this.reserve(length).write(text, this.at);
  }

  private shortAscii(text: string): boolean {
    const buffer = this.reserve(text.length + 2);
    let at = this.at;
    if (text.length >= 32) buffer[at++] = 0xd9;
    buffer[at++] = text.length < 32 ? 0xa0 | text.length : text.length;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code >= 0x80) return false;
      buffer[at++] = code;
    }
    this.at = at;
    return true;
  }

  binary(text: string): void {
    const length = Buffer.byteLength(text);
    this.header(0xc4, length);
    this.at += this.reserve(length).write(text, this.at);
  }

  array(length: number): void {
    if (length < 16) this.byte(0x90 | length);
    else if (length < 0x10000) this.sized(0xdc, length, 2);
    else this.sized(0xdd, length, 4);
  }

  map(size: number): void {
    if (size < 16) this.byte(0x80 | size);
    else if (size < 0x10000) this.sized(0xde, size, 2);
    else this.sized(0xdf, size, 4);
  }

  extension(code: number, payload: Uint8Array): void {
    if (payload.length === 1) this.byte(0xd4);
    else this.header(0xc7, payload.length);
    this.byte(code);
    this.raw(payload);
  }
}
