import { MAGIC_COOKIE } from "../plugin/methods.js";
import type { ProviderDefinition } from "./types.js";

const PARENT_CHECK_MS = 1000;

/**
 * Makes this process a plugin that Groundplan, OpenTofu and Terraform can run, over protocol 6. It takes the process
 * over, and ends it when the engine is done.
 */
export async function serveProvider(definition: ProviderDefinition): Promise<never> {
  if (process.env[MAGIC_COOKIE.name] !== MAGIC_COOKIE.value) {
    process.stderr.write("This program is a provider plugin. It is run by Groundplan, OpenTofu or Terraform.\n");
    process.exit(1);
  }
  // Ctrl-C reaches the whole process group. The engine decides what it means, and calls StopProvider.
  process.on("SIGINT", () => {});
  const { startServer } = await import("../plugin/server.js");
  const provider = definition.create({ directory: process.cwd(), environment: process.env });
  const server = await startServer(provider, process.env);
  process.once("exit", server.removeSocket);
  process.stdout.write(`${server.handshake}\n`);
  await Promise.race([server.shutdownRequested, parentGone()]);
  await provider.close();
  process.exit(0);
}

function parentGone(): Promise<void> {
  const parent = process.ppid;
  return new Promise((resolve) => setInterval(() => process.ppid !== parent && resolve(), PARENT_CHECK_MS));
}
