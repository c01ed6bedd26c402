import { StringDecoder } from "node:string_decoder";

const KEPT_CHARACTERS = 64 * 1024;
const SHOWN_LINES = 30;
const PANIC = /^(panic|fatal error): /;
/** Log entries can hold secrets, so they are shown only to those who ask for logs. */
const LOG_ENTRY = /^\{"@|\[(TRACE|DEBUG|INFO|WARN)\]/;

/** What a plugin prints: passed on line by line when logs are wanted, and its end kept for a crash report. */
export class PluginOutput {
  private readonly decoder = new StringDecoder();
  private readonly log: ((line: string) => void) | undefined;
  private tail = "";
  private unfinished = "";

  constructor(log: ((line: string) => void) | undefined) {
    this.log = log;
  }

  write(bytes: Uint8Array): void {
    const text = this.decoder.write(bytes);
    this.tail += text;
    if (this.tail.length > 2 * KEPT_CHARACTERS) this.tail = this.tail.slice(-KEPT_CHARACTERS).replace(/^.*/, "");
    if (!this.log) return;
    const lines = text.split("\n");
    lines[0] = this.unfinished + lines[0];
    this.unfinished = lines.pop() ?? "";
    for (const line of lines) this.log(line);
  }

  /** The start of a Go panic, which says the most, or else the last lines. */
  lastWords(): string {
    const lines = this.tail.split(/\r?\n/).filter((line) => line.trim() !== "" && !LOG_ENTRY.test(line));
    const panic = lines.findLastIndex((line) => PANIC.test(line));
    return (panic < 0 ? lines.slice(-SHOWN_LINES) : lines.slice(panic, panic + SHOWN_LINES)).join("\n");
  }
}
