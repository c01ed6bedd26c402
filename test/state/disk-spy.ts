// Stands between the product and node:fs, to look at a folder before each write or to make writes fail.
import type * as Fs from "node:fs";

export const disk: {
  /** May throw, as the disk would. `write` performs the first bytes of a write. */
  before?: (
    call: string,
    details: { file: unknown; length: number; position: number; write(length: number): void },
  ) => void;
} = {};

const CALLS = ["writeSync", "ftruncateSync", "fdatasync", "fsyncSync", "renameSync", "rmSync", "writeFileSync"];

export function spyOn(fs: typeof Fs) {
  let isInside = false;
  const spies = CALLS.map((call) => [
    call,
    (...args) => {
      const [file, bytes, offset, length, position] = args;
      if (!isInside) {
        isInside = true;
        try {
          disk.before?.(call, {
            file,
            length,
            position,
            write: (part) => fs.writeSync(file, bytes, offset, part, position),
          });
        } finally {
          isInside = false;
        }
      }
      return fs[call](...args);
    },
  ]);
  return { ...fs, ...Object.fromEntries(spies) };
}
