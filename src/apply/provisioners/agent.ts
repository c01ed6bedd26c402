import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import ssh2, { type BaseAgent, type IdentityCallback, type ParsedKey } from "ssh2";
import type { Agent } from "./connection.js";

/** Servers allow few attempts, so the order in which an agent's keys are offered matters. */
class PreferringAgent extends ssh2.OpenSSHAgent {
  readonly #isPreferred: (key: ParsedKey) => boolean;

  constructor(socket: string, isPreferred: (key: ParsedKey) => boolean) {
    super(socket);
    this.#isPreferred = isPreferred;
  }

  override getIdentities(callback: IdentityCallback<ParsedKey>): void {
    super.getIdentities((cause, found = []) => {
      const keys = found as ParsedKey[];
      callback(
        cause,
        keys.toSorted((a, b) => Number(this.#isPreferred(b)) - Number(this.#isPreferred(a))),
      );
    });
  }
}

export async function openAgent({ socket, identity }: Agent, directory: string): Promise<BaseAgent> {
  if (identity === undefined) return ssh2.createAgent(socket);
  const path = resolve(directory, identity.endsWith(".pub") ? identity : `${identity}.pub`);
  const published = await readFile(path, "utf8").catch(() => "");
  return new PreferringAgent(
    socket,
    (key) => key.comment.endsWith(identity) || published.includes(key.getPublicSSH().toString("base64")),
  );
}
