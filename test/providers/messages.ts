import { type DescField, type DescMessage, ScalarType } from "@bufbuild/protobuf";
import fc from "fast-check";
import * as pb from "../../src/providers/plugin/generated/plugin_pb.js";

export const messagesEndingIn = (suffix: string) =>
  Object.values(pb).filter((each) => each.kind === "message" && each.name.endsWith(suffix));

const SCALARS = {
  [ScalarType.BOOL]: fc.boolean(),
  [ScalarType.INT32]: fc.oneof(fc.constant(0), fc.integer()),
  [ScalarType.INT64]: fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
  [ScalarType.STRING]: fc.oneof(fc.string({ unit: "binary" }), fc.constant("half a pair \ud83d")),
  [ScalarType.BYTES]: fc.oneof(fc.uint8Array(), fc.uint8Array({ minLength: 120, maxLength: 135 })),
};

/** Blocks may nest without end. */
const DEEPEST = 5;

function anyValue(field: DescField, rarity: number, depth: number) {
  if (field.message && depth === DEEPEST) return fc.constant(undefined);
  const one = field.message
    ? anyMessage(field.message, rarity, depth + 1)
    : field.enum
      ? fc.nat(3)
      : SCALARS[field.scalar];
  if (field.fieldKind === "map") return fc.dictionary(fc.string(), one);
  return field.fieldKind === "list" ? fc.array(one) : one;
}

/** What `create` takes. One field in `rarity` is left out. */
export function anyMessage(schema: DescMessage, rarity = 5, depth = 0) {
  const fields = schema.fields.map((field) => [
    field.localName,
    fc.option(anyValue(field, rarity, depth), { nil: undefined, freq: rarity }),
  ]);
  return fc.record(Object.fromEntries(fields));
}
