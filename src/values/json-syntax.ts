import { ConversionError, checkNesting } from "./conversion-error.js";

/** A number that is not plainly a safe integer, kept as it was written. */
export class JsonNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Json = null | boolean | string | number | JsonNumber | Json[] | Map<string, Json>;

/** Hears of a key that an object has twice. The later value is kept. */
type RepeatedKeyListener = (earlier: Json, later: Json) => void;

const NUMBER_TOKEN = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const SMALL_INTEGER = /^-?\d{1,15}$/;
const LONE_SURROGATE = /\p{Surrogate}/gu;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/** `JSON.parse` rounds numbers, and the libraries that do not are slow and lose a `__proto__` key. */
export function parseJson(text: string, onRepeatedKey?: RepeatedKeyListener): Json {
  return new JsonParser(text, onRepeatedKey).document();
}

class JsonParser {
  private readonly text: string;
  private readonly onRepeatedKey: RepeatedKeyListener | undefined;
  private at = 0;

  constructor(text: string, onRepeatedKey: RepeatedKeyListener | undefined) {
    this.text = text;
    this.onRepeatedKey = onRepeatedKey;
  }

  document(): Json {
    const json = this.value(0);
    if (this.peek() !== "") this.fail("the end of the text");
    return json;
  }

  private fail(expected: string): never {
    const before = this.text.slice(0, this.at);
    const place = `line ${before.split("\n").length}, column ${this.at - before.lastIndexOf("\n")}`;
    throw new ConversionError(`invalid JSON at ${place}: expected ${expected}`);
  }

  private peek(): string {
    let code = this.text.charCodeAt(this.at);
    while (code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09) code = this.text.charCodeAt(++this.at);
    return this.text.charAt(this.at);
  }

  private accept(char: string): boolean {
    if (this.peek() !== char) return false;
    this.at++;
    return true;
  }

  private value(depth: number): Json {
    switch (this.peek()) {
      case '"':
        return this.string();
      case "{":
        return this.object(depth + 1);
      case "[":
        return this.array(depth + 1);
      case "n":
        return this.keyword("null", null);
      case "t":
        return this.keyword("true", true);
      case "f":
        return this.keyword("false", false);
      default:
        return this.number();
    }
  }

  private keyword(word: string, json: Json): Json {
    if (!this.text.startsWith(word, this.at)) this.fail("a value");
    this.at += word.length;
    return json;
  }

  private number(): Json {
    NUMBER_TOKEN.lastIndex = this.at;
    const token = NUMBER_TOKEN.exec(this.text)?.[0] ?? this.fail("a value");
    this.at += token.length;
    return SMALL_INTEGER.test(token) ? Number(token) + 0 : new JsonNumber(token);
  }

  private string(): string {
    const { text, at: start } = this;
    let end = start + 1;
    let escaped = false;
    for (let code = text.charCodeAt(end); code !== QUOTE; code = text.charCodeAt(++end)) {
      if (code === BACKSLASH) {
        escaped = true;
        end++;
      } else if (!(code >= 0x20)) this.fail("a string that closes on its line");
    }
    const content = escaped ? this.unescape(text.slice(start, end + 1)) : text.slice(start + 1, end);
    this.at = end + 1;
    return content;
  }

  private unescape(token: string): string {
    try {
      return (JSON.parse(token) as string).replace(LONE_SURROGATE, "\ufffd");
    } catch {
      return this.fail("a string with valid escapes");
    }
  }

  private array(depth: number): Json[] {
    checkNesting(depth);
    this.at++;
    const items: Json[] = [];
    if (this.accept("]")) return items;
    do items.push(this.value(depth));
    while (this.accept(","));
    return this.accept("]") ? items : this.fail('"," or "]"');
  }

  private object(depth: number): Map<string, Json> {
    checkNesting(depth);
    this.at++;
    const entries = new Map<string, Json>();
    if (this.accept("}")) return entries;
    do {
      const key = this.peek() === '"' ? this.string() : this.fail("a quoted key");
      if (!this.accept(":")) this.fail('":"');
      const member = this.value(depth);
      if (this.onRepeatedKey && entries.has(key)) this.onRepeatedKey(entries.get(key) ?? null, member);
      entries.set(key, member);
    } while (this.accept(","));
    return this.accept("}") ? entries : this.fail('"," or "}"');
  }
}
