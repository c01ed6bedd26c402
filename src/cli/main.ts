import { basename } from "node:path";
import type { Shell } from "./command.js";
import { dispatch } from "./dispatch.js";
import { Output } from "./output.js";
import { Prompter } from "./prompt.js";

const interruption = new AbortController();
// Nobody can see what further changes would do, so none starts.
const output = new Output(process.stdout, process.stderr, () => interruption.abort());

/** What is finished is in the journal, and each provider's watchdog ends it, so leaving at once loses nothing. */
function leaveAtOnce(reason: string): never {
  output.writeError(
    `\n${reason}\nFinished changes are recorded. The next plan warns of any create that was cut short.\n`,
  );
  process.exit(1);
}

let isStopping = false;
function onInterrupt(): void {
  if (isStopping) leaveAtOnce("Interrupted twice: leaving without waiting for providers.");
  isStopping = true;
  output.writeError("\nInterrupt received. Waiting for the changes under way; interrupt again to leave at once.\n");
  interruption.abort();
}

process.on("SIGINT", onInterrupt);
process.on("SIGTERM", onInterrupt);
// A closing terminal sends this more than once, and that is nobody's wish to leave at once.
process.on("SIGHUP", () => interruption.abort());
process.on("uncaughtException", (thrown) => {
  const shown = process.env.TF_LOG && thrown instanceof Error ? thrown.stack : String(thrown);
  leaveAtOnce(`Error: Internal error in Groundplan\n\n${shown}\n\nPlease report it.`);
});

export async function main(importModule: Shell["importModule"]): Promise<never> {
  const status = await dispatch(process.argv.slice(2), {
    program: basename(process.argv[1] ?? "").replace(/\.\w+$/, "") === "terraform" ? "terraform" : "groundplan",
    environment: process.env,
    directory: process.cwd(),
    originalDirectory: process.cwd(),
    output,
    prompter: new Prompter(output, interruption.signal),
    screen: process.stdout.isTTY ? process.stdout : undefined,
    signal: interruption.signal,
    importModule,
  });

  await output.drain();
  if (output.failure && output.failure.code !== "EPIPE") {
    output.writeError(`Error: Cannot write to standard output: ${output.failure.message}\n`);
    await output.drain();
  }
  process.exit(output.failure ? 1 : status);
}
