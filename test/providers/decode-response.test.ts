import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeResponse } from "../../src/providers/plugin/decode-response.js";
import * as pb from "../../src/providers/plugin/generated/plugin_pb.js";
import { SKIP_UNKNOWN } from "../../src/providers/plugin/wire.js";
import { anyMessage, messagesEndingIn } from "./messages.js";

// Schemas nest without end, and are read by other code.
const RESPONSES = messagesEndingIn("Response").filter(({ name }) => !/Schema|Functions/.test(name));

function outcomeOf(decode: () => unknown) {
  try {
    return decode();
  } catch {
    return "refused";
  }
}

function expectAgreement(schema, bytes: Uint8Array) {
  const expected = outcomeOf(() => fromBinary(schema, bytes, SKIP_UNKNOWN));
  expect(outcomeOf(() => decodeResponse(schema, bytes))).toEqual(expected);
}

const anyBytes = (schema) => anyMessage(schema, 2).map((fields) => toBinary(schema, create(schema, fields)));

test.each(RESPONSES)("any $name is read as the protobuf library reads it", (schema) => {
  fc.assert(
    fc.property(anyBytes(schema), (bytes) => expectAgreement(schema, bytes)),
    { seed: 1, numRuns: 100 },
  );
});

test.each(RESPONSES)("so is a $name that is in two parts, cut short or damaged", (schema) => {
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
  const field15 = [(15 << 3) | 2, 1, 0];
  expect([...decodeResponse(pb.ReadResponseSchema, new Uint8Array([...known, ...field15])).private]).toEqual([7]);
});
