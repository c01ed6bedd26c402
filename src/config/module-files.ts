import { compareText } from "../values/text.js";

const CONFIGURATION_FILE = /^([^.].*)\.(tf|tofu)(\.json)?$/s;

export interface ModuleFile {
  readonly name: string;
  readonly isOverride: boolean;
}

/** Picks a folder's configuration files, in name order. A `.tofu` file hides the `.tf` file of the same name. */
export function moduleFiles(names: readonly string[]): ModuleFile[] {
  const present = new Set(names);
  return names.toSorted(compareText).flatMap((name) => {
    const [, stem, extension, json = ""] = CONFIGURATION_FILE.exec(name) ?? [];
    if (stem === undefined || (extension === "tf" && present.has(`${stem}.tofu${json}`))) return [];
    return { name, isOverride: stem === "override" || stem.endsWith("_override") };
  });
}
