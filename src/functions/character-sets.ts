import { ArgumentError } from "../hcl/scope.js";
import { iconv } from "./libraries.js";

/** IANA's names and aliases, in lower case, with the name that iconv-lite has for each. */
const NAMES: readonly (readonly [RegExp, string])[] = [
  [/^(?:utf-|csutf)(8|16|16be|16le)$/, "utf-$1"],
  [/^(?:us-ascii|us|iso646-us|iso-ir-6|ansi_x3\.4-19[68][68]|ibm367|cp367|csascii)$/, "ascii"],
  [/^iso[-_]8859-([1-9]|1[03-6])(?::\d{4})?$/, "iso-8859-$1"],
  [/^(?:latin|l|csisolatin)([1-68]|10)$/, "latin$1"],
  [/^latin-9$/, "iso-8859-15"],
  [/^(?:ibm|cp)819$/, "iso-8859-1"],
  [/^(?:windows-|cswindows)(874|125[0-8])$/, "windows-$1"],
  [/^(?:ibm|cp|)(437|85[025]|86[02356])$/, "cp$1"],
  [/^(?:ibm|cp|ccsid)00858$/, "cp858"],
  [/^(?:shift_jis|ms_kanji|csshiftjis)$/, "shift_jis"],
  [/^(?:gbk|cp936|ms936|windows-936|csgbk)$/, "gbk"],
  [/^(?:mac|macintosh|csmacintosh)$/, "macintosh"],
  [/^(koi8-[ru]|gb18030|big5|euc-jp|euc-kr|cyrillic|arabic|greek|hebrew)$/, "$1"],
];

function encodingNamed(given: string): string {
  const name = given.trim().toLowerCase();
  const known = NAMES.find(([pattern]) => pattern.test(name));
  if (known === undefined) {
    throw new ArgumentError('this is not the IANA name of a supported encoding, such as "UTF-16LE" or "ISO-8859-1"', 1);
  }
  return name.replace(...known);
}

export function encodeText(input: string, name: string): Buffer {
  const encoding = encodingNamed(name);
  if (encoding === "utf-16") return iconv().encode(`\ufeff${input}`, "utf-16be");
  const bytes = iconv().encode(input, encoding);
  // The library writes "?" for a character that the encoding lacks.
  if (iconv().decode(bytes, encoding, { stripBOM: false }) !== input) {
    throw new ArgumentError(`the text has characters that ${encoding} cannot represent`, 0);
  }
  return bytes;
}

export function decodeText(bytes: Buffer, name: string): string {
  const encoding = encodingNamed(name);
  const byMark = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-16be";
  const decoded = iconv().decode(bytes, encoding === "utf-16" ? byMark : encoding, { stripBOM: encoding === "utf-16" });
  if (/[\ufffd\p{Surrogate}]/u.test(decoded) || (encoding.startsWith("utf-16") && bytes.length % 2 === 1)) {
    throw new ArgumentError(`the bytes are not valid ${encoding}`, 0);
  }
  return decoded;
}
