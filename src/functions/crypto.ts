import type { KeyObject } from "node:crypto";
import { ArgumentError, type FunctionDefinition } from "../hcl/scope.js";
import { STRING } from "../values/type.js";
import { stringValue, type Value } from "../values/value.js";
import { fromBase64, fromUtf8 } from "./bytes.js";
import { define, defineVariadic, type Family, integer, pending, text, textFunction } from "./define.js";
import { bcryptjs, crypto, ssh2, uuid } from "./libraries.js";

type Digest = (chunks: Iterable<string | Buffer>) => string;

function digest(algorithm: string, encoding: "hex" | "base64"): Digest {
  return (chunks) => {
    const hash = crypto().createHash(algorithm);
    for (const chunk of chunks) hash.update(chunk);
    return hash.digest(encoding);
  };
}

/** Each is a function of a string under this name, and of a file under "file" and this name. */
export const DIGESTS: ReadonlyMap<string, Digest> = new Map([
  ["base64sha256", digest("sha256", "base64")],
  ["base64sha512", digest("sha512", "base64")],
  ["md5", digest("md5", "hex")],
  ["sha1", digest("sha1", "hex")],
  ["sha256", digest("sha256", "hex")],
  ["sha512", digest("sha512", "hex")],
]);

const BCRYPT = { minCost: 4, defaultCost: 10, maxCost: 31, maxBytes: 72 };

function bcrypt(password: string, costs: readonly number[]): Value {
  const [cost = BCRYPT.defaultCost, extra] = costs;
  if (extra !== undefined) throw new ArgumentError("at most two arguments are allowed", 2);
  if (cost > BCRYPT.maxCost) throw new ArgumentError(`the cost must be at most ${BCRYPT.maxCost}`, 1);
  if (Buffer.byteLength(password) > BCRYPT.maxBytes) {
    throw new ArgumentError(`bcrypt takes at most ${BCRYPT.maxBytes} bytes`, 0);
  }
  const salt = bcryptjs().genSaltSync(cost < BCRYPT.minCost ? BCRYPT.defaultCost : cost);
  return stringValue(
    bcryptjs().hashSync(
      password,
      salt.replace("$2b$", () => "$2a$"),
    ),
  );
}

const NAMESPACES = new Map([
  ["dns", "6ba7b810-9dad-11d1-80b4-00c04fd430c8"],
  ["url", "6ba7b811-9dad-11d1-80b4-00c04fd430c8"],
  ["oid", "6ba7b812-9dad-11d1-80b4-00c04fd430c8"],
  ["x500", "6ba7b814-9dad-11d1-80b4-00c04fd430c8"],
]);
const UUID = /^(?:[\da-f]{32}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;

function uuidV5(namespace: string, name: string): Value {
  const id = NAMESPACES.get(namespace) ?? namespace.replace(/^urn:uuid:(.{36})$|^\{(.{36})\}$/i, "$1$2");
  if (!UUID.test(id)) throw new ArgumentError('the namespace must be "dns", "url", "oid", "x500" or a UUID', 0);
  return stringValue(uuid().v5(name, Buffer.from(id.replaceAll("-", ""), "hex")));
}

function readPrivateKey(pem: string): KeyObject {
  try {
    if (!pem.includes("BEGIN OPENSSH PRIVATE KEY")) return crypto().createPrivateKey(pem);
    const parsed = ssh2().utils.parseKey(pem);
    if (parsed instanceof Error) throw parsed;
    return crypto().createPrivateKey(parsed.getPrivatePEM());
  } catch {
    throw new ArgumentError("this is not a private key in PEM or OpenSSH form with no passphrase", 1);
  }
}

/** Node no longer removes PKCS #1 v1.5 padding, which is unsafe where an attacker can time many attempts. */
function decryptPadded(ciphertext: Buffer, key: KeyObject): Buffer | undefined {
  try {
    const block = crypto().privateDecrypt({ key, padding: crypto().constants.RSA_NO_PADDING }, ciphertext);
    const end = block.indexOf(0, 2);
    return block[0] === 0 && block[1] === 2 && end >= 10 ? block.subarray(end + 1) : undefined;
  } catch {
    return undefined;
  }
}

function rsaDecrypt(ciphertext: string, pem: string): Value {
  const bytes = fromBase64(ciphertext);
  const key = readPrivateKey(pem);
  if (key.asymmetricKeyType !== "rsa") throw new ArgumentError("this is not an RSA key", 1);
  const plain = decryptPadded(bytes, key);
  if (plain === undefined) throw new ArgumentError("the ciphertext was not encrypted for this key", 0);
  return stringValue(fromUtf8(plain));
}

/** With `pure`, a function whose result differs from call to call gives an unknown, to be settled at apply. */
export function unpredictable(pure: boolean, definition: FunctionDefinition): FunctionDefinition {
  return pure ? { ...definition, call: () => pending(STRING) } : definition;
}

export function cryptoFunctions(pure: boolean): Family {
  return {
    ...Object.fromEntries([...DIGESTS].map(([name, hash]) => [name, textFunction("str", (input) => hash([input]))])),
    bcrypt: unpredictable(pure, defineVariadic([text("str")], integer("cost"), STRING, bcrypt)),
    rsadecrypt: define([text("ciphertext"), text("privatekey")], STRING, rsaDecrypt),
    uuid: unpredictable(
      pure,
      define([], STRING, () => stringValue(crypto().randomUUID())),
    ),
    uuidv5: define([text("namespace"), text("name")], STRING, uuidV5),
  };
}
