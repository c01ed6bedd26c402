import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { BIN, Folder, type Result } from "../support/cli.js";
import { describeWith } from "../support/tools.js";

const SECRET = "hush-hush";
const VARIABLE = `variable "secret" {
  sensitive = true
  default   = "${SECRET}"
}`;

function expectFailure({ code, output }: Result, message: string) {
  expect(output.replace(/\s+/g, " ")).toContain(message);
  expect(output).not.toContain(SECRET);
  expect(code).toBe(1);
}

describeWith(["providers"], "a real provider that quotes a secret", () => {
  test.each([
    ['resource "tls_private_key" "a" { algorithm = var.secret }', "plan"],
    ['resource "tls_private_key" "a" { algorithm = sensitive(local.text) }', "validate"],
    ['ephemeral "tls_private_key" "a" { algorithm = var.secret }', "plan"],
  ])("in %s, on %s", async (block, command) => {
    const folder = new Folder({ "main.tf": `${VARIABLE}\nlocals { text = "${SECRET}" }\n${block}` });
    await folder.ok("init");
    expectFailure(await folder.run(command), 'got: "(sensitive value)"');
  });
});

describe("a provider that quotes all it was given", () => {
  const library = JSON.stringify(pathToFileURL(join(dirname(BIN), "../dist/index.js")));
  const files = {
    "groundplan.config.mjs": `import { defineProvider } from ${library};
      const step = (name) => ({ text }, { client }) => {
        if (process.env.FAIL === name) throw new Error(\`\${name} refused \${text} for \${client?.key}\`);
        return {};
      };
      const schema = { text: { type: "string" } };
      const loud = defineProvider({
        schema: { key: { type: "string", sensitive: true } },
        configure({ key }) {
          if (process.env.FAIL === "configure") throw new Error(\`configure refused \${key}\`);
          return { key };
        },
      })
        .resource("loud_thing", { schema, create: step("create"), read: step("read"), delete: step("delete") })
        .dataSource("loud_fact", { schema, read: step("look") });
      export default { providers: { "example/loud": loud } };`,
    "main.tf": `${VARIABLE}
      terraform {
        required_providers {
          loud = { source = "example/loud" }
        }
      }
      provider "loud" { key = "open-sesame" }
      resource "loud_thing" "a" { text = var.secret }
      data "loud_fact" "a" { text = var.secret }`,
  };

  test.each([
    ["create", "apply -auto-approve -replace=loud_thing.a"],
    ["read", "plan"],
    ["look", "plan"],
    ["delete", "destroy -auto-approve"],
    ["delete", "destroy -auto-approve -json"],
  ])("when its %s fails in %s", async (step, command) => {
    const folder = new Folder(files);
    await folder.ok("apply -auto-approve");
    const result = await folder.run(command, { env: { FAIL: step } });
    expectFailure(result, `${step} refused (sensitive value) for (sensitive value)`);
  });

  test("when it can't be configured", async () => {
    const result = await new Folder(files).run("plan", { env: { FAIL: "configure" } });
    expectFailure(result, "configure refused (sensitive value)");
  });
});
