import { isUtf8 } from "node:buffer";
import { ArgumentError } from "../hcl/scope.js";

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

/** Node's own decoder skips whatever it does not understand. */
export function fromBase64(encoded: string): Buffer {
  const compact = encoded.replace(/[\r\n]/g, "");
  if (compact.length % 4 !== 0 || !BASE64.test(compact)) throw new ArgumentError("the text is not valid Base64", 0);
  return Buffer.from(compact, "base64");
}

export function fromUtf8(bytes: Buffer): string {
  if (!isUtf8(bytes)) throw new ArgumentError("the decoded bytes are not valid UTF-8", 0);
  return bytes.toString();
}
