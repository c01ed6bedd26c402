import { join } from "node:path";
import type { ProviderSource } from "../config/addresses.js";
import { readIfPresent, writeIfChanged } from "./disk.js";
import {
  childNamed,
  childrenOf,
  parseSettings,
  refuseSetting,
  requiredText,
  type Setting,
  textIn,
  textsNamed,
} from "./settings.js";

export const LOCK_FILE = ".terraform.lock.hcl";

export interface LockEntry {
  readonly version: string;
  /** Empty when there are none. */
  readonly constraints: string;
  readonly hashes: readonly string[];
}

export type Locks = ReadonlyMap<ProviderSource, LockEntry>;

const HEADER = '# Written by "groundplan init". Keep it in version control.\n';

/** Whether the text is a whole version, and so safe as part of a path or a URL. */
export function isExactVersion(text: string): boolean {
  return /^\d+\.\d+\.\d+(-[\dA-Za-z.-]+)?(\+[\dA-Za-z.-]+)?$/.test(text);
}

export function isHash(text: string): boolean {
  return /^\w+:[\w+/=.-]+$/.test(text);
}

function readEntry(block: Setting): LockEntry {
  if (!/^[^/\\.][^/\\]*(\/[^/\\.]+){2}$/.test(block.name)) {
    refuseSetting(block.range, `"${block.name}" is not of the form host/namespace/type.`);
  }
  const version = requiredText(block, "version");
  if (!isExactVersion(version)) refuseSetting(block.range, `"${version}" is not a version such as 1.2.0.`);
  const hashes = textsNamed(block, "hashes");
  const invalid = hashes.find((hash) => !isHash(hash));
  if (invalid !== undefined) refuseSetting(block.range, `"${invalid}" is not a checksum such as h1:... or zh:....`);
  const constraints = childNamed(block, "constraints");
  return { version, constraints: constraints ? textIn(constraints) : "", hashes };
}

/** Empty when the folder has no lock file. */
export function readLockFile(directory: string): Locks {
  const settings = parseSettings({ name: LOCK_FILE, text: readIfPresent(join(directory, LOCK_FILE)) ?? "" });
  const locks = new Map<ProviderSource, LockEntry>();
  for (const setting of settings) {
    if (setting.name !== "provider") refuseSetting(setting.range, `Expected "provider", not "${setting.name}".`);
    for (const block of childrenOf(setting)) {
      if (locks.has(block.name)) refuseSetting(block.range, `${block.name} is locked twice. Remove one entry.`);
      locks.set(block.name, readEntry(block));
    }
  }
  return locks;
}

function formatEntry(source: ProviderSource, { version, constraints, hashes }: LockEntry): string {
  const hashLines = [...new Set(hashes)].sort().map((hash) => `    "${hash}",\n`);
  return [
    `\nprovider "${source}" {\n`,
    constraints ? `  version     = "${version}"\n  constraints = "${constraints}"\n` : `  version = "${version}"\n`,
    hashes.length > 0 ? `  hashes = [\n${hashLines.join("")}  ]\n` : "",
    "}\n",
  ].join("");
}

/** Ordered by host, then namespace, then type. */
function formatEntries(locks: Locks): string {
  const key = (source: string): string => source.replaceAll("/", " ");
  const sorted = [...locks].sort(([a], [b]) => (key(a) < key(b) ? -1 : 1));
  return sorted.map(([source, entry]) => formatEntry(source, entry)).join("");
}

export function sameLocks(a: Locks, b: Locks): boolean {
  return formatEntries(a) === formatEntries(b);
}

export type LockFileChange = "created" | "updated" | "unchanged";

/** Leaves the file alone when it already says the same. Keeps its opening comment and line ends, for a small diff. */
export async function writeLockFile(directory: string, locks: Locks): Promise<LockFileChange> {
  if (sameLocks(readLockFile(directory), locks)) return "unchanged";
  const path = join(directory, LOCK_FILE);
  const before = readIfPresent(path);
  const text = (before?.replaceAll("\r\n", "\n").match(/^(#.*\n)+/)?.[0] ?? HEADER) + formatEntries(locks);
  await writeIfChanged(path, before?.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
  return before === undefined ? "created" : "updated";
}
