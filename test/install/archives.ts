// Builds archives byte by byte, so that they can also be ones that no honest tool would make.
import { crc32, deflateRawSync, gzipSync } from "node:zlib";
import { Header } from "tar";

export interface Member {
  readonly name: string;
  readonly text?: string;
  readonly link?: string;
  readonly mode?: number;
  /** A size to claim instead of the true one. */
  readonly size?: number;
  readonly type?: "Link" | "FIFO";
}

export function members(files: Record<string, string>): Member[] {
  return Object.entries(files).map(([name, text]) => ({ name, text }));
}

function littleEndian(widths: string, ...numbers: number[]): Buffer {
  return Buffer.concat(
    numbers.map((number, index) => {
      const field = Buffer.alloc(Number(widths[index]));
      field.writeUIntLE(number, 0, field.length);
      return field;
    }),
  );
}

export function zip(entries: readonly Member[]): Buffer {
  const bodies: Buffer[] = [];
  const directory: Buffer[] = [];
  let offset = 0;
  for (const { name, link, text = link ?? "", mode = link ? 0o120777 : 0o100644, size } of entries) {
    const [path, data] = [Buffer.from(name), Buffer.from(text)];
    const packed = deflateRawSync(data);
    const sizes = [packed.length, size ?? data.length, path.length, 0];
    const common = littleEndian("2222244422", 20, 0x800, 8, 0, 33, crc32(data), ...sizes);
    const body = Buffer.concat([littleEndian("4", 0x04034b50), common, path, packed]);
    directory.push(
      littleEndian("42", 0x02014b50, 0x314),
      common,
      littleEndian("222224", 0, 0, 0, 0, mode, offset),
      path,
    );
    bodies.push(body);
    offset += body.length;
  }
  const listing = Buffer.concat(directory);
  const end = littleEndian("42222442", 0x06054b50, 0, 0, entries.length, entries.length, listing.length, offset, 0);
  return Buffer.concat([...bodies, listing, end]);
}

export function tar(entries: readonly Member[]): Buffer {
  const blocks = entries.flatMap(({ name, text = "", link, mode = 0o644, size, type }) => {
    const [header, data] = [Buffer.alloc(512), Buffer.from(text)];
    const kind = type ?? (link ? "SymbolicLink" : "File");
    new Header({ path: name, type: kind, linkpath: link, mode, size: size ?? data.length }).encode(header, 0);
    return [header, data, Buffer.alloc(-data.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

export function tgz(entries: readonly Member[]): Buffer {
  return gzipSync(tar(entries));
}
