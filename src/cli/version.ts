import manifest from "../../package.json" with { type: "json" };

export const GROUNDPLAN_VERSION: string = manifest.version;
