import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeMessage } from "../../src/providers/plugin/decode-message.js";
import * as pb from "../../src/providers/plugin/generated/plugin_pb.js";
import * as schemas from "../../src/providers/plugin/generated/schema_pb.js";
import { SKIP_UNKNOWN } from "../../src/providers/plugin/wire.js";
import { anyMessage, messagesEndingIn } from "./messages.js";

const MESSAGES = [...messagesEndingIn("Response"), ...Object.values(schemas).filter(({ kind }) => kind === "message")];

function outcomeOf(decode: () => unknown) {
  try {
    return decode();
  } catch {
    return "refused";
  }
}

function expectAgreement(schema, bytes: Uint8Array) {
  const expected = outcomeOf(() => fromBinary(schema, bytes, SKIP_UNKNOWN));
  expect(outcomeOf(() => decodeMessage(schema, bytes))).toEqual(expected);
}

const anyBytes = (schema) => anyMessage(schema, 2).map((fields) => toBinary(schema, create(schema, fields)));

test.each(MESSAGES)("any $name is read as the protobuf library reads it", (schema) => {
  fc.assert(
    fc.property(anyBytes(schema), (bytes) => expectAgreement(schema, bytes)),
    { seed: 1, numRuns: 100 },
  );
});

test.each(MESSAGES)("so is a $name that is in two parts, cut short or damaged", (schema) => {
  const property = fc.property(anyBytes(schema), anyBytes(schema), fc.nat(), fc.nat(255), (one, other, at, byte) => {
    expectAgreement(schema, new Uint8Array([...one, ...other]));
    if (one.length === 0) return;
    expectAgreement(schema, one.slice(0, at % one.length));
    expectAgreement(schema, one.with(at % Math.min(one.length, 12), byte));
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a field from a later protocol is passed over", () => {
  const known = toBinary(pb.ReadResponseSchema, create(pb.ReadResponseSchema, { private: new Uint8Array([7]) }));
  const [flag14, bytes15] = [
    [14 << 3, 1],
    [(15 << 3) | 2, 1, 0],
  ];
  const read = decodeMessage(pb.ReadResponseSchema, new Uint8Array([...flag14, ...known, ...bytes15]));
  expect([...read.private]).toEqual([7]);
});

test("one message's list is not the next one's", () => {
  const oneAttribute = new Uint8Array([(2 << 3) | 2, 1, 7]);
  decodeMessage(schemas.BlockSchema, oneAttribute);
  expect(decodeMessage(schemas.BlockSchema, oneAttribute).attributes).toHaveLength(1);
  expect(decodeMessage(schemas.BlockSchema, new Uint8Array()).attributes).toEqual([]);
});

test.each([
  [24, true],
  [26, true],
  [200, false],
])("blocks nested %i deep are read or refused as the library does", (depth, isRead) => {
  let block = {};
  for (let level = 0; level < depth; level++) block = { blocks: [{ typeName: "inner", block }] };
  const bytes = toBinary(schemas.BlockSchema, create(schemas.BlockSchema, block));
  expectAgreement(schemas.BlockSchema, bytes);
  expect(outcomeOf(() => decodeMessage(schemas.BlockSchema, bytes)) !== "refused").toBe(isRead);
});
