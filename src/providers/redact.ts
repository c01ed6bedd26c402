// Providers get values without their marks, and often quote what they refuse.
import { markedTexts } from "../values/texts.js";
import { ALL_MARKS, SENSITIVE, type Value, withMarks } from "../values/value.js";
import type { Reply } from "./provider.js";
import type { BlockSchema } from "./schema.js";
import { attributeRewriter } from "./schema-values.js";

const MASK = "(sensitive value)";
/** A shorter secret is hidden only as a whole word, since it would turn up inside others by chance. */
const SHORTEST_EMBEDDED = 12;
const WORD_CHARACTER = /[\p{L}\p{N}_]/u;

const markDeclaredSecrets = attributeRewriter(
  (attribute) => attribute.sensitive || attribute.writeOnly,
  (value) => withMarks(value, SENSITIVE),
);

/** The reply with no secret of these objects in its messages. A secret is what is marked, or what the schema says. */
export function redacted<R extends Reply>(reply: R, block: BlockSchema, ...objects: (Value | undefined)[]): R {
  if (reply.diagnostics.length === 0) return reply;
  const texts = objects.flatMap((object) => (object ? markedTexts(markDeclaredSecrets(object, block), ALL_MARKS) : []));
  const secrets = new Set(texts.filter((text) => text.trim() !== "").flatMap(spellingsOf));
  const diagnostics = reply.diagnostics.map((diagnostic) => ({
    ...diagnostic,
    summary: mask(diagnostic.summary, secrets),
    detail: diagnostic.detail && mask(diagnostic.detail, secrets),
  }));
  return { ...reply, diagnostics };
}

/** A secret read from a file ends in a newline, which a provider may trim or escape. */
function spellingsOf(secret: string): string[] {
  return [secret.trim(), JSON.stringify(secret.trim()).slice(1, -1)];
}

/** Finds every secret before it hides any, so that two that overlap leave no piece showing. */
function mask(text: string, secrets: ReadonlySet<string>): string {
  const spans = [...secrets].flatMap((secret) => spansOf(secret, text)).sort(([a], [b]) => a - b);
  let masked = "";
  let done = 0;
  for (const [start, end] of spans) {
    if (start >= done) masked += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

function spansOf(secret: string, text: string): [number, number][] {
  const spans: [number, number][] = [];
  for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + 1)) {
    const end = start + secret.length;
    const isInsideWord = WORD_CHARACTER.test(text.charAt(start - 1) + text.charAt(end));
    if (secret.length >= SHORTEST_EMBEDDED || !isInsideWord) spans.push([start, end]);
  }
  return spans;
}
