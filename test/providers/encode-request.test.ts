import { create, type DescField, type DescMessage, ScalarType, toBinary } from "@bufbuild/protobuf";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeRequest } from "../../src/providers/plugin/encode-request.js";
import * as pb from "../../src/providers/plugin/generated/plugin_pb.js";

const REQUESTS = Object.values(pb).filter((each) => each.kind === "message" && each.name.endsWith("Request"));
const SCALARS = {
  [ScalarType.BOOL]: fc.boolean(),
  [ScalarType.INT32]: fc.oneof(fc.constant(0), fc.integer()),
  [ScalarType.STRING]: fc.oneof(fc.string({ unit: "binary" }), fc.constant("half a pair \ud83d")),
  [ScalarType.BYTES]: fc.oneof(fc.uint8Array(), fc.uint8Array({ minLength: 120, maxLength: 135 })),
};

function anyValue(field: DescField) {
  const one = field.message ? anyMessage(field.message) : SCALARS[field.scalar];
  if (field.fieldKind === "map") return fc.dictionary(fc.string(), one);
  return field.fieldKind === "list" ? fc.array(one) : one;
}

function anyMessage(schema: DescMessage) {
  const fields = schema.fields.map((field) => [field.localName, fc.option(anyValue(field), { nil: undefined })]);
  return fc.record(Object.fromEntries(fields));
}

const agrees = (schema, request) =>
  Buffer.compare(encodeRequest(schema, request), toBinary(schema, create(schema, request))) === 0;

test.each(REQUESTS)("any $name has the bytes that the protobuf library gives it", (schema) => {
  fc.assert(
    fc.property(anyMessage(schema), (request) => agrees(schema, request)),
    { seed: 1, numRuns: 200 },
  );
});

test.each([2 ** 7, 2 ** 14, 2 ** 21])("so has a value of about %i bytes, where a length takes another byte", (edge) => {
  for (let length = edge - 6; length <= edge + 1; length++) {
    const request = { typeName: "thing", config: { msgpack: Buffer.alloc(length, 7) } };
    expect(agrees(pb.ConfigRequestSchema, request), `${length} bytes`).toBe(true);
  }
});
