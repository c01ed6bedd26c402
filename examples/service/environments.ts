import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { type Outputs, Project } from "groundplan";
import config from "../files/groundplan.config.js";

// What a user sends reaches this as the value of a variable, so it is never read as HCL.
const MAIN = `
terraform {
  required_providers {
    files = { source = "example/files" }
  }
}

variable "greeting" {
  type = string

  validation {
    condition     = length(var.greeting) <= 200
    error_message = "A greeting has at most 200 characters."
  }
}

resource "files_file" "greeting" {
  path    = "greeting.txt"
  content = var.greeting
}

output "greeting" { value = files_file.greeting.content }
output "sha256" { value = files_file.greeting.sha256 }
`;

/** Each environment is a folder with a state of its own. Requests for the same one take turns on its lock. */
export class Environments {
  readonly #root: string;
  readonly #signal: AbortSignal;

  constructor(root: string, signal: AbortSignal) {
    this.#root = root;
    this.#signal = signal;
  }

  async provision(name: string, greeting: string): Promise<Outputs> {
    await mkdir(join(this.#root, name), { recursive: true });
    return (await this.#using(name, (project) => project.apply({ variables: { greeting } }))).outputs;
  }

  /** Undefined if there is no such environment. */
  async find(name: string): Promise<Outputs | undefined> {
    if (!existsSync(join(this.#root, name))) return undefined;
    const { resources, outputs } = await this.#using(name, (project) => project.readState());
    return resources.length > 0 ? outputs : undefined;
  }

  async destroy(name: string): Promise<void> {
    if (!existsSync(join(this.#root, name))) return;
    await this.#using(name, (project) => project.destroy({ variables: { greeting: "" } }));
  }

  async #using<T>(name: string, work: (project: Project) => Promise<T>): Promise<T> {
    const project = await Project.open({
      directory: join(this.#root, name),
      files: { "main.tf": MAIN },
      providers: config.providers,
      lockTimeoutMs: 60_000,
      signal: this.#signal,
      onEvent(event) {
        if (event.kind === "finished")
          console.log(name, event.activity, event.address, event.failed ? "failed" : "done");
      },
    });
    try {
      return await work(project);
    } finally {
      await project.close();
    }
  }
}
