// Runs the built command, or a peer, in a temporary folder.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { ROOT, safeEnvironment, tools } from "./tools.js";

export const BIN = process.env.GROUNDPLAN_TEST_BIN ?? join(ROOT, "bin", "groundplan.js");

export interface RunOptions {
  readonly env?: Record<string, string | undefined>;
  /** Written to standard input, which is then closed. `start` leaves it open when this is absent. */
  readonly input?: string;
}

export interface Result {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly stdout: string;
  readonly stderr: string;
  /** Both streams, in the order they arrived. */
  readonly output: string;
}

export interface Running {
  readonly child: ChildProcessWithoutNullStreams;
  readonly result: Promise<Result>;
  /** Resolves once the output has this text, and rejects if the program ends first. */
  printed(text: string): Promise<void>;
}

/** A temporary folder that is removed when the current test ends. Create it inside a test. */
export class Folder {
  readonly path = realpathSync(mkdtempSync(join(tmpdir(), "groundplan-test-")));
  readonly env: Record<string, string | undefined>;

  constructor(files: Record<string, string | Uint8Array> = {}, env: Record<string, string | undefined> = {}) {
    this.env = safeEnvironment(env);
    this.write(files);
    onTestFinished(() => rmSync(this.path, { recursive: true, force: true, maxRetries: 3 }));
  }

  write(files: Record<string, string | Uint8Array>): void {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.path, name)), { recursive: true });
      writeFileSync(join(this.path, name), content);
    }
  }

  read(name: string): string {
    return readFileSync(join(this.path, name), "utf8");
  }

  readJson(name: string) {
    return JSON.parse(this.read(name));
  }

  has(name: string): boolean {
    return existsSync(join(this.path, name));
  }

  /** Runs groundplan to its end, whatever its exit code. A string is split at spaces. */
  run(args: string | string[], options: RunOptions = {}): Promise<Result> {
    return this.start(args, { input: "", ...options }).result;
  }

  /** Runs groundplan and fails the test, showing the output, unless it exits with 0. */
  async ok(args: string | string[], options: RunOptions = {}): Promise<Result> {
    return succeeded(args, await this.run(args, options));
  }

  start(args: string | string[], options: RunOptions = {}): Running {
    return this.spawn(process.execPath, [BIN, ...words(args)], options);
  }

  runPeer(peer: "tofu" | "terraform", args: string | string[], options: RunOptions = {}): Promise<Result> {
    return this.spawn(tools[peer], words(args), { input: "", ...options }).result;
  }

  async peerOk(peer: "tofu" | "terraform", args: string | string[], options: RunOptions = {}): Promise<Result> {
    return succeeded(args, await this.runPeer(peer, args, options));
  }

  /** Starts any program here. It is killed if it outlives the test. */
  spawn(program: string, args: string[], options: RunOptions = {}): Running {
    const child = spawn(program, args, { cwd: this.path, env: { ...this.env, ...options.env } });
    onTestFinished(() => void child.kill("SIGKILL"));
    // A program that exits without reading its input is no fault of the test's.
    child.stdin.on("error", () => {});
    if (options.input !== undefined) child.stdin.end(options.input);
    return watch(child);
  }
}

function watch(child: ChildProcessWithoutNullStreams): Running {
  const text = { stdout: "", stderr: "", output: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (chunk: string) => {
      text[stream] += chunk;
      text.output += chunk;
      child.emit("output");
    });
  }
  const result = new Promise<Result>((resolve, reject) => {
    child.on("error", reject).on("close", (code, signal) => resolve({ code, signal, ...text }));
  });
  const printed = (wanted: string) =>
    new Promise<void>((resolve, reject) => {
      const look = () => text.output.includes(wanted) && resolve();
      child.on("output", look);
      look();
      result.then(() => reject(new Error(`Ended without printing "${wanted}":\n${text.output}`)), reject);
    });
  return { child, result, printed };
}

function words(args: string | string[]): string[] {
  return typeof args === "string" ? args.split(" ") : args;
}

function succeeded(args: string | string[], result: Result): Result {
  if (result.code !== 0) throw new Error(`"${words(args).join(" ")}" exited with ${result.code}:\n${result.output}`);
  return result;
}
