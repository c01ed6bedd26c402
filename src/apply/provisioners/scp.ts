import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import type { ClientChannel } from "ssh2";
import type { RemoteShell } from "./remote-shell.js";
import { failedTo, ProvisionerError } from "./task.js";

const FILE_MODE = "0644";
const FOLDER_MODE = "0755";

export interface Payload {
  send(sender: ScpSender): Promise<void>;
  /** Set when the destination must be a folder that exists. */
  readonly intoFolder?: boolean;
}

/** The sending end of the scp protocol. The peers use it too, so hosts prepared for them need nothing more. */
class ScpSender {
  readonly #channel: ClientChannel;
  readonly #replies: AsyncIterator<Buffer>;

  constructor(channel: ClientChannel) {
    this.#channel = channel;
    this.#replies = channel[Symbol.asyncIterator]();
  }

  async content(name: string, bytes: Buffer, mode = FILE_MODE): Promise<void> {
    await this.#file(name, mode, bytes.length, [bytes]);
  }

  /** Sends a file or a whole folder, following links. */
  async path(name: string, path: string): Promise<void> {
    const entry = await stat(path);
    if (entry.isDirectory()) {
      await this.#announce(`D${FOLDER_MODE} 0`, name);
      await this.folderContents(path);
      await this.#send("E\n");
    } else if (entry.isFile()) {
      await this.#file(name, FILE_MODE, entry.size, entry.size === 0 ? [] : chunksOf(path, entry.size));
    } else throw new ProvisionerError("Only files and folders can be uploaded.", path);
  }

  async folderContents(path: string): Promise<void> {
    for (const name of await readdir(path)) await this.path(name, join(path, name));
  }

  /** Waits for the receiver's answer: a zero byte, or a code and a line that says what went wrong. */
  async acknowledged(): Promise<void> {
    const { value: reply, done } = await this.#replies.next();
    if (done) throw new ProvisionerError("The upload ended early. Is scp installed on the host?");
    if (reply[0] === 0) return;
    const complaint = reply
      .toString()
      .replace(/^\p{Cc}/u, "")
      .trim();
    throw new ProvisionerError("The host refused the upload.", complaint);
  }

  async #send(message: string): Promise<void> {
    this.#channel.write(message);
    await this.acknowledged();
  }

  async #announce(header: string, name: string): Promise<void> {
    if (name.includes("\n")) throw new ProvisionerError("A name with a line break cannot be uploaded.", name);
    await this.#send(`${header} ${name}\n`);
  }

  async #file(
    name: string,
    mode: string,
    size: number,
    chunks: Iterable<Buffer> | AsyncIterable<Buffer>,
  ): Promise<void> {
    await this.#announce(`C${mode} ${size}`, name);
    const source = Readable.from(chunks);
    source.pipe(this.#channel, { end: false });
    // The answer can come before the end only if the connection is lost, when the pipe would wait for ever.
    const answer = this.acknowledged();
    await Promise.race([finished(source), answer]).finally(() => source.destroy());
    this.#channel.write("\0");
    await answer;
  }
}

/** Exactly the number of bytes that was announced. */
async function* chunksOf(path: string, size: number): AsyncGenerator<Buffer> {
  const file = createReadStream(path, { end: size - 1 });
  yield* file;
  if (file.bytesRead !== size) throw new ProvisionerError("A file shrank while it was being uploaded.", path);
}

/** What is sent goes inside `destination` if that is a folder, and otherwise takes its name. */
export async function upload(shell: RemoteShell, destination: string, { send, intoFolder }: Payload): Promise<void> {
  const { channel } = await shell.start(`scp -r ${intoFolder ? "-d " : ""}-t ${shell.quotePath(destination)}`);
  channel.stderr.resume();
  const sender = new ScpSender(channel);
  try {
    await sender.acknowledged();
    await send(sender).catch(failedTo("read the source"));
  } finally {
    channel.end();
  }
}
