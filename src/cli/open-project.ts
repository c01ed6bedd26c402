import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Variable } from "../config/model.js";
import { fail } from "../diagnostics/diagnostic.js";
import { messageOf } from "../install/disk.js";
import type { ProjectOptions } from "../project/options.js";
import { Project } from "../project/project.js";
import type { InProcessLocation } from "../providers/location.js";
import { printable } from "../report/style.js";
import type { Shell } from "./command.js";
import type { Arguments, Flags } from "./flags.js";
import { openLog } from "./log.js";
import { projectFlags, variableOptions } from "./shared-flags.js";
import type { View } from "./view.js";

const CONFIG_FILE = "groundplan.config.js";

export async function openProject(
  shell: Shell,
  view: View,
  known: Flags,
  parsed: Arguments<Flags>,
  overrides: ProjectOptions = {},
): Promise<Project> {
  const flags = projectFlags(known, parsed);
  const log = openLog(shell);
  return Project.open({
    directory: shell.directory,
    originalDirectory: shell.originalDirectory,
    environment: shell.environment,
    signal: shell.signal,
    variableOptions: variableOptions(parsed),
    askVariable: view.mayAsk ? (variable) => askVariable(view, variable) : undefined,
    lock: flags.lock,
    lockTimeoutMs: flags["lock-timeout"],
    parallelism: flags.parallelism,
    stateFiles: { state: flags.state, stateOut: flags["state-out"], backup: flags.backup },
    providers: overrides.providers ?? (await configuredProviders(shell.directory)),
    log: log?.provider,
    onEvent: (event) => {
      log?.event(event);
      view.onEvent(event);
    },
    ...overrides,
  });
}

function askVariable(view: View, { name, description, sensitive, ephemeral }: Variable): Promise<string | undefined> {
  return view.ask(`var.${name}`, printable(description ?? ""), { secret: sensitive || ephemeral });
}

/** The in-process providers that the folder's groundplan.config.js names. Loading it runs it. */
async function configuredProviders(directory: string): Promise<ProjectOptions["providers"]> {
  const path = join(directory, CONFIG_FILE);
  if (!existsSync(path)) return undefined;
  const loaded: { default?: { providers?: unknown } } = await import(pathToFileURL(path).href).catch(
    (thrown: unknown) => fail(`Cannot load ${CONFIG_FILE}`, messageOf(thrown)),
  );
  const providers = loaded.default?.providers;
  if (typeof providers !== "object" || providers === null) {
    fail(
      `Invalid ${CONFIG_FILE}`,
      'Its default export must look like { providers: { "namespace/type": definition } }.',
    );
  }
  return Object.fromEntries(
    Object.entries(providers).map(([source, definition]: [string, unknown]) => [
      source,
      isDefinition(definition)
        ? definition
        : fail(`Invalid ${CONFIG_FILE}`, `The provider "${source}" is not something that defineProvider returned.`),
    ]),
  );
}

function isDefinition(value: unknown): value is InProcessLocation {
  return typeof value === "object" && value !== null && "kind" in value && value.kind === "in-process";
}
