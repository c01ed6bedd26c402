import type { Writable } from "node:stream";

const MOST_BUFFERED = 1 << 16;
/** Too short to see, and long enough for the lines of many quick objects to share a write. */
const LONGEST_DELAY_MS = 10;

/** Standard output and standard error, buffered together so that lines are cheap and keep their order. */
export class Output {
  /** Why standard output could not be written, such as a closed pipe or a full disk. */
  failure: NodeJS.ErrnoException | undefined;
  /** Set while something is drawn in place, which text on standard error would shift. */
  beforeError: (() => void) | undefined;
  readonly #stdout: Writable;
  readonly #stderr: Writable;
  #pending = "";
  #timer: NodeJS.Timeout | undefined;

  constructor(stdout: Writable, stderr: Writable, onFailure: () => void) {
    this.#stdout = stdout;
    this.#stderr = stderr;
    stdout.on("error", (failure) => {
      if (this.failure) return;
      this.failure = failure;
      onFailure();
    });
    // There is nowhere left to report this.
    stderr.on("error", () => {});
  }

  write(text: string): void {
    this.#pending += text;
    if (this.#pending.length >= MOST_BUFFERED) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), LONGEST_DELAY_MS);
  }

  line(text = ""): void {
    this.write(`${text}\n`);
  }

  writeError(text: string): void {
    this.beforeError?.();
    this.flush();
    this.#stderr.write(text);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#pending !== "" && !this.failure) this.#stdout.write(this.#pending);
    this.#pending = "";
  }

  /** Resolves once the system has taken everything, so that exiting cuts nothing off. */
  async drain(): Promise<void> {
    this.flush();
    await Promise.all([this.#stdout, this.#stderr].map((stream) => new Promise((done) => stream.write("", done))));
    // A stream reports its error just after the callback of the write that failed.
    await new Promise(setImmediate);
  }
}
