import type { WriteStream } from "node:tty";
import type { InstallEvent } from "../install/site.js";
import { printableLine } from "../report/style.js";

type Download = Extract<InstallEvent, { kind: "download" }>;

const MEGABYTE = 1e6;

/** One line at the foot of a terminal that follows the downloads under way. */
export class DownloadLine {
  readonly #screen: WriteStream;
  readonly #latest = new Map<string, Download>();

  constructor(screen: WriteStream) {
    this.#screen = screen;
  }

  update(download: Download): void {
    this.#latest.set(download.subject, download);
    const text = [...this.#latest.values()].map(describe).join(", ");
    this.#replace(printableLine(`  ${text}`).slice(0, Math.max(this.#screen.columns - 1, 0) || undefined));
  }

  /** Call it before printing anything else. Downloads that are still going come back with their next event. */
  clear(): void {
    if (this.#latest.size > 0) this.#replace("");
    this.#latest.clear();
  }

  #replace(text: string): void {
    this.#screen.cursorTo(0);
    this.#screen.write(text);
    this.#screen.clearLine(1);
  }
}

function describe({ subject, bytes, total }: Download): string {
  const amount = total ? `${Math.floor((100 * bytes) / total)}%` : `${(bytes / MEGABYTE).toFixed(1)} MB`;
  return `${subject.slice(subject.lastIndexOf("/") + 1)} ${amount}`;
}
