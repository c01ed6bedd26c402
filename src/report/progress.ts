import { stripVTControlCharacters } from "node:util";
import type { ProgressEvent, ProgressSink } from "../evaluate/events.js";
import { finishedText, type ObjectEvent, RunningWork, startedText, stillText, subjectOf } from "./activity.js";
import { paint, printableLine, type Style } from "./style.js";

export interface Progress {
  readonly onProgress: ProgressSink;
  /** Call it before printing anything else. A later event starts the display again. */
  close(): void;
}

/** A line for each event, and a reminder every ten seconds of what is still running. */
export function plainProgress(write: (text: string) => void, style: Style, addressPrefix = ""): Progress {
  const running: RunningWork = new RunningWork(1000, () => {
    for (const { event, milliseconds } of running.overdue()) {
      write(statusLine(event, stillText(event, milliseconds), style, addressPrefix));
    }
  });
  return {
    onProgress: (event: ProgressEvent): void => {
      running.track(event);
      const line = progressLine(event, style, addressPrefix);
      if (line !== "") write(line);
    },
    close: (): void => running.stop(),
  };
}

/** Empty for an event that is not worth a line. A failure gets none: its diagnostic tells of it. */
export function progressLine(event: ProgressEvent, style: Style, prefix: string): string {
  switch (event.kind) {
    case "started":
      return statusLine(event, startedText(event), style, prefix);
    case "finished":
      return event.failed || event.activity === "refresh" ? "" : statusLine(event, finishedText(event), style, prefix);
    case "provisioner-started":
      return statusLine(event, `Provisioning with '${event.provisioner}'...`, style, prefix);
    case "provisioner-output": {
      const source = paint(style, "bold", `${prefix}${subjectOf(event)} (${event.provisioner}):`);
      return `${source} ${printableLine(stripVTControlCharacters(event.line).trimEnd())}\n`;
    }
    case "apply-begun":
    case "provisioner-finished":
      return "";
  }
}

function statusLine(event: ObjectEvent, text: string, style: Style, prefix: string): string {
  return `${paint(style, "bold", printableLine(`${prefix}${subjectOf(event)}: ${text}`))}\n`;
}
