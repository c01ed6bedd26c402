import { once } from "node:events";
import type { Client, ClientChannel, ExecOptions } from "ssh2";
import type { Connection } from "./connection.js";
import { failedTo, ProvisionerError } from "./task.js";

const TERMINAL = { term: "xterm", cols: 80, rows: 40 };

export interface RemoteCommand {
  readonly channel: ClientChannel;
  /** The status and the signal, where the host gave them. Settles once the output has been read to its end. */
  readonly exit: Promise<readonly unknown[]>;
}

/** Runs commands through the login shell of a connected host. */
export class RemoteShell {
  readonly #client: Client;
  readonly #forwardsAgent: boolean;
  readonly windows: boolean;

  constructor(client: Client, { windows, agent }: Connection) {
    this.#forwardsAgent = agent?.forward ?? false;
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
    const pty = withTerminal && TERMINAL;
    return this.#exec(command, { pty, agentForward: this.#forwardsAgent })
      .catch((cause: Error) => {
        // A host may forbid forwarding, which is no reason to run nothing.
        if (cause.message.includes("agent forwarding")) return this.#exec(command, { pty });
        throw cause;
      })
      .catch(failedTo("start a command on the host"));
  }

  #exec(command: string, options: ExecOptions & { agentForward?: boolean }): Promise<RemoteCommand> {
    return new Promise((resolve, reject) => {
      this.#client.exec(command, options, (cause, channel) => {
        if (cause) reject(cause);
        else resolve({ channel, exit: once(channel, "close").catch(() => []) });
      });
    });
  }
}
