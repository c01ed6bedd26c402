import { create, toBinary } from "@bufbuild/protobuf";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeRequest } from "../../src/providers/plugin/encode-request.js";
import * as pb from "../../src/providers/plugin/generated/plugin_pb.js";
import { anyMessage, messagesEndingIn } from "./messages.js";

const agrees = (schema, request) =>
  Buffer.compare(encodeRequest(schema, request), toBinary(schema, create(schema, request))) === 0;

test.each(messagesEndingIn("Request"))("any $name has the bytes that the protobuf library gives it", (schema) => {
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
