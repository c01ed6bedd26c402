/** Packs bits into bytes, lowest first. */
export class BitWriter {
  readonly bytes: number[] = [];
  private pending = 0;
  private count = 0;

  /** Takes at most 16 bits. */
  write(bits: number, width: number): void {
    this.pending |= bits << this.count;
    for (this.count += width; this.count >= 8; this.count -= 8) {
      this.bytes.push(this.pending & 0xff);
      this.pending >>>= 8;
    }
  }

  alignToByte(): void {
    this.write(0, (8 - this.count) % 8);
  }
}
