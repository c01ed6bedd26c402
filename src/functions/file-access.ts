import { readFileSync, type Stats, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Environment } from "../diagnostics/environment.js";
import { ArgumentError } from "../hcl/scope.js";
import { MAX_TEXT_LENGTH } from "./limits.js";

/** What relative paths and `~` are taken from. */
export interface Place {
  readonly directory: string;
  readonly environment: Environment;
}

export function expandHome({ environment }: Place, path: string): string {
  if (!path.startsWith("~")) return path;
  if (!/^~(?:$|[/\\])/.test(path)) throw new ArgumentError("another user's home folder cannot be expanded", 0);
  const home = environment.HOME || environment.USERPROFILE;
  if (!home) throw new ArgumentError("~ cannot be expanded, because HOME is not set", 0);
  return withoutTrailingSlash(join(home, path.slice(1)));
}

export function withoutTrailingSlash(path: string): string {
  return path.length > 1 && path.endsWith("/") ? path.slice(0, -1) : path;
}

/** Runs a file operation, turning its failure into a message for the user. */
export function accessFile<T>(place: Place, path: string, operation: (absolute: string) => T): T {
  const absolute = resolve(place.directory, expandHome(place, path));
  try {
    return operation(absolute);
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    if (code === undefined) throw thrown;
    if (code === "EISDIR") throw new ArgumentError(`"${path}" is a folder, not a file`, 0);
    if (code !== "ENOENT") throw new ArgumentError(`"${path}" cannot be read (${code})`, 0);
    const advice = "a file that a resource creates cannot be read this way, so use an attribute of that resource";
    throw new ArgumentError(`no file exists at "${path}"; ${advice}`, 0);
  }
}

export function statFile(place: Place, path: string): Stats | undefined {
  return accessFile(place, path, (absolute) => statSync(absolute, { throwIfNoEntry: false }));
}

export function readBytes(place: Place, path: string): Buffer {
  if ((statFile(place, path)?.size ?? 0) > MAX_TEXT_LENGTH) {
    throw new ArgumentError(`"${path}" is larger than the limit of ${MAX_TEXT_LENGTH / 2 ** 20} MiB`, 0);
  }
  return accessFile(place, path, (absolute) => readFileSync(absolute));
}
