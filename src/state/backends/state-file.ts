import {
  closeSync,
  fstatSync,
  ftruncateSync,
  lstatSync,
  openSync,
  readlinkSync,
  readSync,
  realpathSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { errorCode } from "../../diagnostics/thrown.js";
import { openPrivate, readIfPresent, replaceFile, restrictToOwner, syncFile, writeAt } from "../disk.js";
import { NO_SNAPSHOT, type Snapshot } from "../storage.js";

// The peers lock the file's inode, so it must be rewritten in place, which is not atomic. A whole copy of the new
// content goes beside it first, and until the rewrite is done the file starts with this byte, which no JSON does.
const REWRITING = Buffer.from("!");
/** Enough to reach the serial and the lineage. */
const HEAD_LENGTH = 256;
const MOST_LINKS = 40;

/** A hidden file that goes with a state file. */
export function companionPath(path: string, suffix: string): string {
  // Folders that share a state through a link share its journal too.
  const real = followLinks(path);
  return join(dirname(real), `.${basename(real)}.${suffix}`);
}

/** Unlike `realpath`, gives the same answer before and after the file exists. */
export function followLinks(path: string): string {
  let real = path;
  for (let hops = 0; hops < MOST_LINKS && lstatSync(real, { throwIfNoEntry: false })?.isSymbolicLink(); hops++) {
    real = resolve(realpathSync(dirname(real)), readlinkSync(real));
  }
  return real;
}

/** A pipe or a device, as in `-state=/dev/null`, which must be neither replaced nor removed. */
export function isStream(path: string): boolean {
  const found = statSync(path, { throwIfNoEntry: false });
  return found !== undefined && !found.isFile() && !found.isDirectory();
}

function versionOf(size: number, head: Buffer): string {
  return size === 0 ? NO_SNAPSHOT.version : `${size} ${head.toString("latin1", 0, HEAD_LENGTH)}`;
}

export function stateFileVersion(path: string): string {
  let file: number;
  try {
    file = openSync(path, "r");
  } catch (cause) {
    if (errorCode(cause) === "ENOENT") return NO_SNAPSHOT.version;
    throw cause;
  }
  try {
    const head = Buffer.alloc(HEAD_LENGTH);
    return versionOf(fstatSync(file).size, head.subarray(0, readSync(file, head, 0, HEAD_LENGTH, 0)));
  } finally {
    closeSync(file);
  }
}

/** Gives a whole snapshot even during a rewrite, or after one was cut short. */
export function readStateFile(path: string): Snapshot {
  for (;;) {
    const bytes = readIfPresent(path) ?? Buffer.of();
    if (isStream(path)) return { bytes, version: NO_SNAPSHOT.version };
    const version = versionOf(bytes.length, bytes);
    const copy = bytes[0] === REWRITING[0] ? readIfPresent(companionPath(path, "next")) : undefined;
    if (stateFileVersion(path) === version) return { bytes: copy ?? bytes, version };
  }
}

export async function rewriteStateFile(path: string, bytes: Uint8Array): Promise<string> {
  const copy = companionPath(path, "next");
  const file = openPrivate(path);
  try {
    replaceFile(copy, bytes);
    restrictToOwner(file);
    writeAt(file, REWRITING, 0);
    await syncFile(file);
    writeAt(file, bytes.subarray(1), 1);
    ftruncateSync(file, bytes.length);
    await syncFile(file);
    writeAt(file, bytes.subarray(0, 1), 0);
    await syncFile(file);
  } finally {
    closeSync(file);
  }
  rmSync(copy);
  return versionOf(bytes.length, Buffer.from(bytes.subarray(0, HEAD_LENGTH)));
}
