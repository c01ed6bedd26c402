// Terraform maps one code point to one code point, where JavaScript turns "ß" into "SS" and looks at neighbours.
const NOT_ASCII = /[\u0080-\uffff]/;
const WORD_START = /(?<=^|[^\w\u0080-\u{10ffff}]|\p{White_Space})./gsu;
const GREEK_WITH_IOTA = /[\u1f80-\u1f87\u1f90-\u1f97\u1fa0-\u1fa7]/;
const OTHER_SINGLE_CAPITALS = new Map(Object.entries({ ᾳ: "ᾼ", ῃ: "ῌ", ῳ: "ῼ" }));
const DIGRAPH_TITLES = new Map(Object.entries({ Ǆ: "ǅ", Ǉ: "ǈ", Ǌ: "ǋ", Ǳ: "ǲ" }));
const GEORGIAN = /[\u10d0-\u10ff]/;

function upperCodePoint(char: string): string {
  const upper = char.toUpperCase();
  if (upper.length === char.length) return upper;
  if (GREEK_WITH_IOTA.test(char)) return String.fromCharCode(char.charCodeAt(0) + 8);
  return OTHER_SINGLE_CAPITALS.get(char) ?? char;
}

export function upperCase(text: string): string {
  return NOT_ASCII.test(text) ? Array.from(text, upperCodePoint).join("") : text.toUpperCase();
}

export function lowerCase(text: string): string {
  return text.replaceAll("İ", "i").replaceAll("Σ", "σ").toLowerCase();
}

export function titleCase(text: string): string {
  return text.replace(WORD_START, (char) => {
    const upper = GEORGIAN.test(char) ? char : upperCodePoint(char);
    return DIGRAPH_TITLES.get(upper) ?? upper;
  });
}
