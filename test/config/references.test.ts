import { expect, test } from "vitest";
import { referencesIn } from "../../src/config/references.js";
import { textOf } from "../../src/diagnostics/source.js";
import { parseExpression } from "../../src/hcl/parse.js";

function find(text) {
  const diagnostics = [];
  return { references: referencesIn(parseExpression({ name: "test", text }), diagnostics), diagnostics };
}

const resource = (mode, key) => ({ kind: "resource", resource: { mode, type: "a_b", name: "c" }, key });

test.each([
  ["var.a.b", "var.a", { kind: "variable", name: "a" }],
  ["[for x in local.a : x.y]", "local.a", { kind: "local", name: "a" }],
  ["a_b.c[0].id", "a_b.c[0]", resource("managed", 0)],
  ["a_b.c[*].id", "a_b.c", resource("managed")],
  ["resource.a_b.c.id", "resource.a_b.c", resource("managed")],
  ['data.a_b.c["k"]', 'data.a_b.c["k"]', resource("data", "k")],
  ["ephemeral.a_b.c.token", "ephemeral.a_b.c", resource("ephemeral")],
  ["module.m[1].out.x", "module.m[1].out", { kind: "module", name: "m", key: 1, output: "out" }],
  ["self.id", "self", { kind: "context", root: "self", name: "" }],
  ["tofu.workspace", "tofu.workspace", { kind: "context", root: "terraform", name: "workspace" }],
  [
    "provider::p::x::f()",
    "provider::p::x::f",
    { kind: "provider-function", provider: { name: "p", alias: "x" }, name: "f" },
  ],
])("%s refers to %s", (text, subject, to) => {
  const { references, diagnostics } = find(text);
  expect(diagnostics).toEqual([]);
  expect(references.map((reference) => [textOf(reference.range), reference.to])).toEqual([[subject, to]]);
});

test.each([
  ["var", "var.NAME"],
  ['var["a"]', "var.NAME"],
  ["data.a_b", "data.a_b.NAME"],
  ["production", "Put it in quotes"],
  ["each.vaule", 'Did you mean "value"?'],
  ["terraform.env", "terraform.workspace"],
  ["provider::f()", "provider::NAME::FUNCTION"],
])("%s is malformed", (text, message) => {
  expect(find(text)).toEqual({
    references: [],
    diagnostics: [expect.objectContaining({ detail: expect.stringContaining(message) })],
  });
});
