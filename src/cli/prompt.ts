import type { Interface } from "node:readline";
import { addAbortSignal, type Readable, Writable } from "node:stream";
import type { Output } from "./output.js";

/** Reads answers from standard input, whether that is a terminal or a pipe. */
export class Prompter {
  readonly #output: Output;
  readonly #signal: AbortSignal;
  /** Kept between questions, because it reads ahead. */
  #piped: AsyncIterator<string> | undefined;

  constructor(output: Output, signal: AbortSignal) {
    this.#output = output;
    this.#signal = signal;
  }

  /** Undefined when the input ends, or the command is interrupted, before an answer. */
  async ask(question: string, { secret = false } = {}): Promise<string | undefined> {
    if (this.#signal.aborted) return undefined;
    // Echo goes off before the question shows, so that a quick paste stays hidden.
    const hidden = secret && process.stdin.isTTY ? await this.#open(true) : undefined;
    this.#output.write(`${question}\n\n  Enter a value: `);
    this.#output.flush();
    const answer = await (hidden ? this.#readOnce(hidden) : this.#readLine());
    this.#output.write(process.stdin.isTTY && !hidden ? "\n" : "\n\n");
    return answer;
  }

  /** All of standard input, for a command that takes a file from it. An interrupt ends it with an error. */
  input(): Readable {
    return addAbortSignal(this.#signal, process.stdin);
  }

  async #readLine(): Promise<string | undefined> {
    if (process.stdin.isTTY) return this.#readOnce(await this.#open(false));
    this.#piped ??= (await this.#open(false))[Symbol.asyncIterator]();
    return (await this.#piped.next()).value;
  }

  /** Lets go of a terminal between questions, so that stray typing can't answer the next one. */
  async #readOnce(lines: Interface): Promise<string | undefined> {
    const { value } = await lines[Symbol.asyncIterator]().next();
    lines.close();
    return value;
  }

  async #open(hidden: boolean): Promise<Interface> {
    const { createInterface } = await import("node:readline");
    const output = new Writable({ write: (_chunk, _encoding, done) => done() });
    const lines = createInterface({ input: process.stdin, output, terminal: hidden, signal: this.#signal });
    // With echo off, Ctrl-C arrives as a key and the terminal sends no signal.
    return lines.on("SIGINT", () => process.kill(process.pid, "SIGINT"));
  }
}
