import { MAX_TEXT_LENGTH } from "../hcl/limits.js";
import { ArgumentError } from "../hcl/scope.js";
import { STRING } from "../values/type.js";
import { stringValue } from "../values/value.js";
import { fromBase64, fromUtf8 } from "./bytes.js";
import { decodeText, encodeText } from "./character-sets.js";
import { define, type Family, text, textFunction } from "./define.js";
import { gzip } from "./gzip/gzip.js";
import { zlib } from "./libraries.js";

function gunzip(bytes: Buffer): Buffer {
  try {
    return zlib().gunzipSync(bytes, { maxOutputLength: MAX_TEXT_LENGTH });
  } catch (thrown) {
    const tooLarge = thrown instanceof RangeError;
    throw new ArgumentError(
      tooLarge ? `the data unpacks to over ${MAX_TEXT_LENGTH} bytes` : "the data is not valid gzip",
      0,
    );
  }
}

function urlEncode(input: string): string {
  return encodeURIComponent(input)
    .replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`)
    .replaceAll("%20", "+");
}

function urlDecode(input: string): string {
  try {
    return decodeURIComponent(input.replaceAll("+", " "));
  } catch {
    throw new ArgumentError("the text has a % escape that is incomplete or is not UTF-8", 0);
  }
}

export const ENCODING_FUNCTIONS: Family = {
  base64decode: textFunction("str", (input) => fromUtf8(fromBase64(input))),
  base64encode: textFunction("str", (input) => Buffer.from(input).toString("base64")),
  base64gunzip: textFunction("str", (input) => fromUtf8(gunzip(fromBase64(input)))),
  base64gzip: textFunction("str", (input) => gzip(Buffer.from(input)).toString("base64")),
  textdecodebase64: define([text("source"), text("encoding")], STRING, (source, name) =>
    stringValue(decodeText(fromBase64(source), name)),
  ),
  textencodebase64: define([text("string"), text("encoding")], STRING, (input, name) =>
    stringValue(encodeText(input, name).toString("base64")),
  ),
  urldecode: textFunction("str", urlDecode),
  urlencode: textFunction("str", urlEncode),
};
