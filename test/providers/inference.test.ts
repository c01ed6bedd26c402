import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/tools.js";
import { typeErrors } from "../support/types.js";

test("defineProvider infers types from the schema, and a wrong one does not compile", () => {
  expect(typeErrors([join(ROOT, "test/providers/fixtures/inference.ts")])).toEqual([]);
});
