// Random stacks, changed and applied with a failure at a random call. Whatever is left, a destroy must remove.
import fc from "fast-check";
import { expect, test } from "vitest";
import { component, HEADER, output, StackWorld, variable } from "./world.js";

const NAMES = ["a", "b", "c", "d", "e"];

const MODULE = `
variable "name" { type = string }
variable "uses" { type = list(string) }
variable "value" { type = string }
resource "cloud_thing" "first" {
  name  = "\${var.name}.first"
  uses  = var.uses
  value = var.value
}
resource "cloud_thing" "second" {
  count  = 1 + length(join("", var.uses)) % 2
  name   = "\${var.name}.second\${count.index}"
  parent = cloud_thing.first.id
}
output "id" { value = cloud_thing.first.id }
output "ready" { value = cloud_thing.second[0].id == "" ? "" : "ready" }
`;
const PASS = 'variable "uses" { type = list(string) }\noutput "ids" { value = var.uses }';
const INPUTS = "name = var.name, uses = var.uses, value = var.value";
const EMBEDDED =
  HEADER +
  variable("name") +
  variable("uses", "type = list(string)") +
  variable("value") +
  component("inner", INPUTS, 'source = "../module"') +
  output("id", "component.inner.id");

const SHAPES = ["plain", "keyed", "embedded", "passing", "own-provider"] as const;
const index = fc.nat(NAMES.length - 1);

/** How the components use each other in one version. Each uses only those before it in `order`. */
const version = fc.record({
  order: fc.shuffledSubarray(NAMES, { minLength: NAMES.length }),
  uses: fc.array(fc.array(index, { maxLength: 2 }), { minLength: NAMES.length, maxLength: NAMES.length }),
  value: fc.constantFrom("x", "y"),
});
const failure = fc.record({ call: fc.nat(14), fault: fc.constantFrom("error", "null", "partial", "crash", "abort") });
const history = fc.record({
  shapes: fc.array(fc.constantFrom(...SHAPES), { minLength: NAMES.length, maxLength: NAMES.length }),
  runs: fc.array(fc.record({ version, failure, mode: fc.constantFrom("normal", "normal", "normal", "destroy") }), {
    minLength: 1,
    maxLength: 3,
  }),
  last: fc.option(version),
});

function stackOf(shapes, { order, uses, value }) {
  const shapeOf = (name) => shapes[NAMES.indexOf(name)];
  const idsOf = (name) =>
    ({
      keyed: `[for instance in component.${name} : instance.id]`,
      embedded: `[stack.${name}.id]`,
      passing: `component.${name}.ids`,
    })[shapeOf(name)] ?? `[component.${name}.id]`;
  const blocks = order.map((name, at) => {
    const used = [...new Set(uses[at].filter((other) => other < at).map((other) => order[other]))];
    const ids = `concat([], ${used.map(idsOf).join(", ")})`;
    const inputs = (text) => `name = "${text}", uses = ${ids}, value = "${value}"`;
    const source = 'source = "./module"';
    // Always "ready" in the end, but unknown for as long as the root component's output is.
    const late = "component.root.ready";
    switch (shapeOf(name)) {
      case "keyed":
        return component(name, inputs(`${name}-\${each.key}`), source, `for_each = toset([${late}, "fixed"])`);
      case "embedded":
        return `stack "${name}" {\nsource = "./embedded"\ninputs = { ${inputs(name)} }\n}\n`;
      case "passing":
        return component(name, "", 'source = "./pass"', `inputs = { uses = ${ids} }`, "providers = {}");
      case "own-provider":
        return component(name, inputs(name), source, "providers = { cloud = provider.cloud.late }");
      default:
        return component(name, inputs(name), source);
    }
  });
  const root = component("root", 'name = "root", uses = [], value = "fixed"', 'source = "./module"');
  return `provider "cloud" "late" {\nconfig { region = component.root.ready }\n}\n${root}${blocks.join("")}`;
}

/** Makes the call with the given number fail. */
function inject(cloud, { call, fault }, stop: AbortController) {
  let seen = 0;
  cloud.faults.get = (name) => {
    if (name.startsWith("plan ") || seen++ !== call) return undefined;
    if (fault === "abort") return stop.abort();
    return fault === "partial" && name.startsWith("delete ") ? "error" : fault;
  };
}

test("after a failure at any call, a destroy removes everything", async () => {
  const property = fc.asyncProperty(history, async ({ shapes, runs, last }) => {
    const world = new StackWorld("", {
      "module/main.tf": MODULE,
      "pass/main.tf": PASS,
      "embedded/main.tfcomponent.hcl": EMBEDDED,
    });
    for (const { version, failure, mode } of runs) {
      const stop = new AbortController();
      inject(world.cloud, failure, stop);
      const { errors } = await world.write(stackOf(shapes, version)).apply({ mode, signal: stop.signal });
      // The cloud may refuse to replace a tainted object that another component uses, which is no fault of the order.
      expect(errors.filter((error) => !/injected failure|cancelled|is in use by/.test(error))).toEqual([]);
    }
    world.cloud.faults.get = () => undefined;
    if (last) world.write(stackOf(shapes, last));
    await world.destroy();
    expect([...world.cloud.things.keys()]).toEqual([]);
    const { components, outputs } = await world.state();
    expect([components.flatMap(({ resources }) => resources), outputs]).toEqual([[], {}]);
    expect(await world.destroy()).toEqual([]);
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 6), numRuns: Number(process.env.RUNS ?? 100) });
}, 600_000);
