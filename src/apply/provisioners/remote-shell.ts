import { once } from "node:events";
import type { Client, ClientChannel } from "ssh2";
import { failedTo, ProvisionerError } from "./task.js";

export interface RemoteCommand {
  readonly channel: ClientChannel;
  /** Settles once the output has been read to its end. The status is not a number if the command gave none. */
  readonly exit: Promise<readonly [status?: unknown, signal?: unknown]>;
}

/** Runs commands through the login shell of a connected host. */
export class RemoteShell {
  readonly #client: Client;
  readonly windows: boolean;

  constructor(client: Client, windows: boolean) {
    this.#client = client;
    this.windows = windows;
  }

  /** Makes a path one literal word. Commands start in the home folder, so `~/` is the same as `./`. */
  quotePath(path: string): string {
    if (this.windows) {
      if (/["%$`\r\n]/.test(path)) throw new ProvisionerError('A Windows path cannot hold ", %, $, ` or a line break.');
      return `"${path}"`;
    }
    const anchored = path.startsWith("/") ? path : `./${path.replace(/^~(\/|$)/, "")}`;
    return `'${anchored.replaceAll("'", "'\\''")}'`;
  }

  start(command: string, withTerminal = false): Promise<RemoteCommand> {
    return new Promise<RemoteCommand>((resolve, reject) => {
      this.#client.exec(command, { pty: withTerminal && { term: "xterm", cols: 80, rows: 40 } }, (cause, channel) => {
        if (cause) reject(cause);
        else
          resolve({
            channel,
            exit: once(channel, "close").then(
              ([status, signal]) => [status, signal],
              () => [],
            ),
          });
      });
    }).catch(failedTo("start a command on the host"));
  }
}
