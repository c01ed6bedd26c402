import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { freePort } from "../support/servers.js";
import { tools } from "../support/tools.js";

/** An sshd that is not root needs nothing set up on the system, but admits only its own account, which needs a shell. */
function account(): { username: string; uid: number; gid: number } {
  if (userInfo().uid !== 0) return userInfo();
  const accounts = readFileSync("/etc/passwd", "utf8")
    .split("\n")
    .map((entry) => entry.split(":"));
  const found = accounts.find(([, , uid, , , , shell]) => uid !== "0" && shell?.endsWith("sh"));
  if (!found) throw new Error("Under root, the SSH tests need an ordinary account with a shell to run sshd as");
  // sshd gives each terminal to the tty group, which in a container only a member may do.
  const tty = /^tty:[^:]*:(\d+)/m.exec(readFileSync("/etc/group", "utf8"))?.[1];
  return { username: found[0], uid: Number(found[2]), gid: Number(tty ?? found[3]) };
}

/** A real sshd on loopback, with a folder of its own that holds its keys and whatever tests upload. */
export async function startSshd() {
  const { username, uid, gid } = account();
  const folder = mkdtempSync(join(tmpdir(), "sshd-"));
  const path = (name: string) => join(folder, name);
  const read = (name: string) => readFileSync(path(name), "utf8");
  const keys = { host: "ed25519", "host-ecdsa": "ecdsa", user: "ed25519", stranger: "ed25519" };
  for (const [name, type] of Object.entries(keys)) {
    execFileSync(tools.sshKeygen, ["-q", "-N", "", "-C", name, "-t", type, "-f", path(name)]);
  }
  const port = await freePort();
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${path("host")}`,
    `HostKey ${path("host-ecdsa")}`,
    `AuthorizedKeysFile ${path("authorized")}`,
    `SetEnv PATH=${join(tools.sshd, "..")}:/usr/bin:/bin HOME=${folder}`,
    "PidFile none",
    "StrictModes no",
    "PermitUserRC no",
    // Forwarding would make a socket in the account's real home folder.
    "AllowAgentForwarding no",
    "PerSourcePenalties no",
    "PasswordAuthentication no",
    "MaxAuthTries 2",
  ];
  writeFileSync(path("config"), settings.join("\n"));
  writeFileSync(path("authorized"), read("user.pub"));
  for (const name of [".", ...readdirSync(folder)]) chownSync(path(name), uid, gid);

  const server = spawn(tools.sshd, ["-D", "-e", "-f", path("config")], {
    uid,
    gid,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const log: string[] = [];
  await new Promise((resolve, reject) => {
    server.on("error", reject).on("close", () => reject(new Error(`sshd stopped: ${log.join("\n")}`)));
    createInterface({ input: server.stderr }).on("line", (line) => {
      log.push(line);
      if (line.includes("Server listening")) resolve(undefined);
    });
  });
  return {
    path,
    read,
    log,
    connection: {
      host: "127.0.0.1",
      port,
      user: username,
      private_key: read("user"),
      script_path: path("script %RAND%.sh"),
      timeout: "1ms",
    },
    async stop() {
      server.kill();
      await once(server, "exit");
      rmSync(folder, { recursive: true });
    },
  };
}
