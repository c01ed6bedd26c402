import fc from "fast-check";
import { expect, test } from "vitest";
import { sortedByKey } from "../../src/values/text.js";

test("few keys or many are put in the order of their UTF-8 bytes, each with its value", () => {
  const key = fc.string({ unit: fc.constantFrom("a", "b", "é", "\uffee", "😀"), maxLength: 3 });
  const property = fc.property(fc.uniqueArray(key, { maxLength: 40, size: "max" }), (keys) => {
    const entries = keys.map((each, at) => [each, at] as const);
    const expected = entries.toSorted(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
    expect([...sortedByKey(entries)]).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
