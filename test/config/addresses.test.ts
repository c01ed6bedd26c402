import fc from "fast-check";
import { expect, test } from "vitest";
import { compareInstances } from "../../src/config/address-order.js";
import { formatInstance, formatProviderConfig } from "../../src/config/addresses.js";
import {
  parseInstanceAddress,
  parseModuleInstance,
  parseProviderConfig,
  parseTarget,
} from "../../src/config/parse-address.js";
import { parseProviderSource } from "../../src/config/provider-source.js";
import { formatTarget, targetContains } from "../../src/config/target.js";

test.each([
  "a_b.c",
  "data.a_b.c[0]",
  'ephemeral.a_b.c["é \\"x\\" $${y}"]',
  'module.a[1].module.b["k"]',
  "module.module.a_b.data",
])("%s reads back as written", (text) => {
  expect(formatTarget(parseTarget(text))).toBe(text);
});

test("any key survives being written and read", () => {
  const keys = fc.oneof(fc.nat(), fc.string({ unit: "binary" }), fc.string({ unit: fc.constantFrom(...'$%{}\\"') }));
  fc.assert(
    fc.property(keys, (raw) => {
      const key = typeof raw === "string" ? raw.normalize("NFC") : raw;
      const address = { module: [{ name: "m", key }], mode: "managed", type: "a_b", name: "c", key } as const;
      expect(parseInstanceAddress(formatInstance(address))).toEqual(address);
    }),
    { seed: 1 },
  );
});

test.each([
  ["a_b", "type and its name"],
  ["a_b.c.id", 'Remove ".id"'],
  ["a_b[0].c", "after the resource's name"],
  ["a_b.c[0][1]", "one instance key"],
  ["a_b.c[1.5]", "whole number"],
  ["a_b.c[key]", "shell may have removed the quotes"],
  ["module", "name of a module call"],
  ["", "Invalid address"],
])("refuses the target %j", (text, message) => {
  expect(() => parseTarget(text)).toThrow(message);
});

test("a module is not an instance, nor the reverse", () => {
  expect(() => parseInstanceAddress("module.a")).toThrow("names a module");
  expect(() => parseModuleInstance("a_b.c")).toThrow("names a resource");
  expect(parseModuleInstance("")).toEqual([]);
});

test.each([
  ['provider["h.io/a/b"]', 'provider["h.io/a/b"]'],
  ['module.m.provider["h.io/a/b"].east["k"]', 'module.m.provider["h.io/a/b"].east["k"]'],
  ["provider.aws.east", 'provider["registry.terraform.io/-/aws"].east'],
  ["provider.terraform", 'provider["terraform.io/builtin/terraform"]'],
])("reads the provider configuration %s", (text, expected) => {
  expect(formatProviderConfig(parseProviderConfig(text))).toBe(expected);
});

test.each([
  ["a_b.c", "a_b.c[3]", true],
  ["a_b.c[0]", 'a_b.c["0"]', false],
  ["a_b.c", "data.a_b.c", false],
  ["a_b.c", "module.m.a_b.c", false],
  ["module.m", "module.m[1].module.n.a_b.c", true],
  ["module.m[0]", "module.m[1].a_b.c", false],
  ["module.m.a_b.c", "module.m[1].a_b.c", false],
  ["module.m.module.n", "module.m.a_b.c", false],
])("%s contains %s: %s", (target, address, expected) => {
  expect(targetContains(parseTarget(target), parseInstanceAddress(address))).toBe(expected);
});

test("instances sort by depth, mode, name and key", () => {
  const sorted = ["data.z.z", "a.a", "a.a[2]", "a.a[10]", 'a.a["1"]', "module.z.a.a", "module.a.module.a.a.a"];
  expect(sorted.toReversed().map(parseInstanceAddress).sort(compareInstances).map(formatInstance)).toEqual(sorted);
});

test.each([
  ["aws", "chosen.io/hashicorp/aws"],
  ["DataDog/DataDog", "chosen.io/datadog/datadog"],
  ["Example.com:443/a/b", "example.com/a/b"],
  ["localhost:8443/a/b", "localhost:8443/a/b"],
])("completes the source %s", (text, expected) => {
  expect(parseProviderSource(text, () => "chosen.io")).toBe(expected);
});

test.each(["", "a/b/c/d", "a//b", "a/b_c", "../a/b", "a/../b", "a b/c/d", "a/terraform-provider-b"])(
  "refuses the source %j",
  (text) => {
    expect(() => parseProviderSource(text, () => "chosen.io")).toThrow("Invalid provider source");
  },
);
