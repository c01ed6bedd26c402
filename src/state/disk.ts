import {
  closeSync,
  constants,
  fchmodSync,
  fdatasync,
  fstatSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeSync,
} from "node:fs";
import { dirname } from "node:path";
import { errorCode } from "../diagnostics/thrown.js";
import { tryLockFile } from "./file-lock.js";

const OWNER_ONLY = 0o600;

export function readIfPresent(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (cause) {
    if (errorCode(cause) === "ENOENT") return undefined;
    throw cause;
  }
}

/** Opens for reading and writing, creating the file and its folder if need be. */
export function openPrivate(path: string): number {
  mkdirSync(dirname(path), { recursive: true });
  return openSync(path, constants.O_RDWR | constants.O_CREAT, OWNER_ONLY);
}

export function restrictToOwner(file: number): void {
  try {
    fchmodSync(file, OWNER_ONLY);
  } catch (cause) {
    // The file is another user's, who chose to share it, or its file system has no modes.
    if (errorCode(cause) !== "EPERM" && errorCode(cause) !== "ENOTSUP") throw cause;
  }
}

export function writeAt(file: number, bytes: Uint8Array, position: number): void {
  for (let done = 0; done < bytes.length; ) done += writeSync(file, bytes, done, bytes.length - done, position + done);
}

export function syncFile(file: number): Promise<void> {
  return new Promise((resolve, reject) => fdatasync(file, (cause) => (cause ? reject(cause) : resolve())));
}

/** Makes a file's name durable. */
export function syncName(path: string): void {
  try {
    const directory = openSync(dirname(path), "r");
    try {
      fsyncSync(directory);
    } finally {
      closeSync(directory);
    }
  } catch (cause) {
    // Windows and some network file systems cannot sync a folder.
    if (!["EISDIR", "EPERM", "EINVAL", "ENOTSUP"].includes(String(errorCode(cause)))) throw cause;
  }
}

/** Atomic and durable. The temporary name is fixed, so that kills leave no litter: the caller must hold a lock. */
export function replaceFile(path: string, bytes: Uint8Array): void {
  const temporary = `${path}.tmp`;
  rmSync(temporary, { force: true });
  const file = openPrivate(temporary);
  try {
    writeAt(file, bytes, 0);
    fsyncSync(file);
    renameSync(temporary, path);
  } catch (cause) {
    rmSync(temporary, { force: true });
    throw cause;
  } finally {
    closeSync(file);
  }
  syncName(path);
}

/** Opens and locks a file until it is closed, or gives undefined if it is locked already. */
export function openLocked(path: string): number | undefined {
  for (;;) {
    const file = openPrivate(path);
    let isOurs = false;
    try {
      if (!tryLockFile(file)) return undefined;
      // The last holder may have removed the file between our open and our lock.
      isOurs = statSync(path, { throwIfNoEntry: false })?.ino === fstatSync(file).ino;
      if (isOurs) return file;
    } finally {
      if (!isOurs) closeSync(file);
    }
  }
}
