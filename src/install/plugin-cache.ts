import { mkdir, open } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { setTimeout } from "node:timers/promises";

const POLL_MS = 100;

/**
 * Runs `work` while no other run fills the same folder of a shared cache. OpenTofu locks the same file. The system
 * drops the lock if this process dies.
 */
export async function withCacheLock<T>(folder: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const native: { tryLock(file: number): boolean } = createRequire(import.meta.url)("fs-native-extensions");
  await mkdir(dirname(folder), { recursive: true });
  const file = await open(`${folder}.lock`, "a");
  try {
    while (!native.tryLock(file.fd)) await setTimeout(POLL_MS, undefined, { signal });
    return await work();
  } finally {
    await file.close();
  }
}
