import { createPrivateKey, type KeyObject } from "node:crypto";
import ssh2, { type ParsedKey } from "ssh2";
import { ProvisionerError } from "./task.js";

const ED25519 = "ssh-ed25519";

/** Reads the formats of `ssh-keygen`, and the PKCS #8 that the tls provider gives, which ssh2 does not know. */
export function parsePrivateKey(text: string, setting: string): ParsedKey {
  const key = ssh2.utils.parseKey(text.includes("BEGIN PRIVATE KEY") ? fromPkcs8(text) : text);
  if (!(key instanceof Error) && key.isPrivateKey()) return key;
  throw new ProvisionerError(
    `Cannot read ${setting}. It must be the text of an RSA, ECDSA or Ed25519 private key with no passphrase, and not a file's name.`,
  );
}

/** Gives the text back if it is damaged, to be refused like any other. */
function fromPkcs8(text: string): string | Buffer {
  try {
    const key = createPrivateKey(text);
    if (key.asymmetricKeyType === "ed25519") return openSshEd25519(key);
    return key.export({ format: "pem", type: key.asymmetricKeyType === "rsa" ? "pkcs1" : "sec1" });
  } catch {
    return text;
  }
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function strings(...parts: readonly (string | Buffer)[]): Buffer {
  return Buffer.concat(parts.flatMap((part) => [uint32(part.length), Buffer.from(part)]));
}

/** The layout is in OpenSSH's PROTOCOL.key. */
function openSshEd25519(key: KeyObject): string {
  const { x = "", d = "" } = key.export({ format: "jwk" });
  const publicKey = Buffer.from(x, "base64url");
  const pair = Buffer.concat([Buffer.from(d, "base64url"), publicKey]);
  const secret = Buffer.concat([uint32(0), uint32(0), strings(ED25519, publicKey, pair, "")]);
  const padding = Buffer.from([1, 2, 3, 4, 5, 6, 7]).subarray(0, -secret.length & 7);
  const body = Buffer.concat([
    Buffer.from("openssh-key-v1\0"),
    strings("none", "none", ""),
    uint32(1),
    strings(strings(ED25519, publicKey), Buffer.concat([secret, padding])),
  ]);
  return `-----BEGIN OPENSSH PRIVATE KEY-----\n${body.toString("base64")}\n-----END OPENSSH PRIVATE KEY-----`;
}
