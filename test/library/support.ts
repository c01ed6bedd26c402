import { onTestFinished } from "vitest";
import { DiagnosticError, defineProvider, Project, type ProjectOptions } from "../../src/index.js";

export const REQUIRED = 'terraform {\n required_providers {\n lab = { source = "example/lab" }\n }\n}\n';

/** A provider whose objects are the entries of a map. `beforeCreate` can hold a create up, or fail it. */
export function openLab(beforeCreate = async (_name: string, _signal: AbortSignal): Promise<unknown> => undefined) {
  const things = new Map<string, unknown>();
  const clients: string[] = [];
  const provider = defineProvider({
    schema: { region: { type: "string", default: "here" } },
    configure({ region }) {
      clients.push(`open ${region}`);
      return region;
    },
    close: (region) => clients.push(`close ${region}`),
  }).resource("lab_thing", {
    schema: {
      id: { type: "string", computed: true, stable: true },
      name: { type: "string", forcesReplacement: true },
      value: { type: "any", optional: true },
      password: { type: "string", optional: true, sensitive: true },
    },
    async create({ name, value }, { client, signal }) {
      await beforeCreate(name, signal);
      things.set(`${client}/${name}`, value);
      return { id: `${client}/${name}` };
    },
    read: ({ id }) => (things.has(id) ? { value: things.get(id) } : null),
    update: ({ value }, { id }) => void things.set(id, value),
    delete: ({ id }) => things.delete(id),
  });
  return { things, clients, providers: { "example/lab": provider } };
}

/** Closed when the test ends. */
export async function open(main: string, options: ProjectOptions = openLab()): Promise<Project> {
  const project = await Project.open({ files: { "main.tf": main, "providers.tf": REQUIRED }, ...options });
  onTestFinished(() => project.close());
  return project;
}

export async function failureOf(operation: Promise<unknown>): Promise<DiagnosticError> {
  const outcome = await operation.catch((thrown) => thrown);
  if (outcome instanceof DiagnosticError) return outcome;
  throw new Error("Expected a DiagnosticError", { cause: outcome });
}
