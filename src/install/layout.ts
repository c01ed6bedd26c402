// Where providers lie in mirrors, plugin caches and `.terraform/providers`, all as the peers have it.
import { statSync } from "node:fs";
import { join } from "node:path";
import type { ProviderSource } from "../config/addresses.js";
import { namesIn } from "./disk.js";
import { isExactVersion } from "./lock-file.js";
import type { Release, Site } from "./site.js";

function executablePrefix(source: ProviderSource): string {
  return `terraform-provider-${source.slice(source.lastIndexOf("/") + 1)}`;
}

export function unpackedPath(root: string, { source, version, platform }: Release): string {
  return join(root, source, version, platform);
}

export function archiveName({ source, version, platform }: Release): string {
  return `${executablePrefix(source)}_${version}_${platform}.zip`;
}

export function installedPath(site: Site, release: Release): string {
  return unpackedPath(join(site.dataDirectory, "providers"), release);
}

/** Where hashes are remembered: with the folder too, since CI often has no lasting home folder. */
export function hashMemories(site: Site): string[] {
  return [site.cacheDirectory, join(site.dataDirectory, "groundplan")];
}

export function archivesIn(mirror: string, source: ProviderSource): Release[] {
  const prefix = `${executablePrefix(source)}_`;
  return namesIn(join(mirror, source)).flatMap((name) => {
    const [, version = "", platform = ""] = /^([^_]+)_([^_]+_[^_]+)\.zip$/.exec(name.slice(prefix.length)) ?? [];
    return name.startsWith(prefix) && isExactVersion(version) ? [{ source, version, platform }] : [];
  });
}

/** Packed and unpacked, for any platform. */
export function versionsIn(mirror: string, source: ProviderSource): string[] {
  const folder = join(mirror, source);
  const unpacked = namesIn(folder).filter((name) => isExactVersion(name) && namesIn(join(folder, name)).length > 0);
  return [...unpacked, ...archivesIn(mirror, source).map(({ version }) => version)];
}

export function executableIn(folder: string, source: ProviderSource): string | undefined {
  const prefix = executablePrefix(source);
  return namesIn(folder)
    .filter((name) => name.startsWith(prefix) && /^($|[_.])/.test(name.slice(prefix.length)))
    .map((name) => join(folder, name))
    .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}
