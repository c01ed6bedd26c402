import { createRequire } from "node:module";

/**
 * Locks a file until it is closed, unless it is locked already. The lock conflicts with the peers' `fcntl` locks and,
 * because it belongs to the descriptor, with others of this process.
 */
export function tryLockFile(file: number): boolean {
  // A native module, which commands that only read never load.
  const native: { tryLock(file: number): boolean } = createRequire(import.meta.url)("fs-native-extensions");
  return native.tryLock(file);
}
