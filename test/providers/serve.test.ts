import { execFile } from "node:child_process";
import { chmodSync, copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, test } from "vitest";
import { refreshObject } from "../../src/lifecycle/read.js";
import { describeWith, ROOT, safeEnvironment, tools } from "../support/tools.js";
import { converge, openPool, plain, temporaryFolder, typeFrom } from "./support.js";

const run = promisify(execFile);
const PROGRAM = `
  import config from "./examples/files/groundplan.config.js";
  import { serveProvider } from "groundplan";
  const files = config.providers["example/files"]
    .dataSource("files_root", {
      schema: { path: { type: "string", computed: true } },
      read: (_inputs, { client }) => ({ path: client.root }),
    })
    .function("shout", { parameters: [{ name: "text", type: "string" }], returns: "string", call: (text) => text.toUpperCase() });
  await serveProvider(files);`;

let folder: string;

async function buildPlugin(name: string, contents: string, prelude = ""): Promise<void> {
  const outfile = join(folder, name);
  const js = `#!${process.execPath}\nconst require = process.getBuiltinModule("module").createRequire(import.meta.url);${prelude}`;
  await build({
    stdin: { contents, resolveDir: ROOT, loader: "ts" },
    alias: { groundplan: join(folder, "groundplan.js") },
    banner: { js },
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
  });
  chmodSync(outfile, 0o755);
}

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "served-"));
  const entries = ["define", "main"].map((name) => JSON.stringify(join(ROOT, `src/providers/define/${name}.ts`)));
  writeFileSync(join(folder, "groundplan.js"), entries.map((path) => `export * from ${path};`).join("\n"));
  await buildPlugin("terraform-provider-files.mjs", PROGRAM);
  // Told that it runs on Windows, it listens on TCP.
  await buildPlugin(
    "tcp.mjs",
    PROGRAM,
    'require("os").platform = () => "win32"; require("module").syncBuiltinESMExports();',
  );
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));

test.each([
  ["a Unix socket", "terraform-provider-files.mjs"],
  ["TCP with mutual TLS", "tcp.mjs"],
])("Groundplan runs a served provider over %s", async (_name, program) => {
  const directory = temporaryFolder();
  const pool = openPool({ directory, locate: () => ({ kind: "executable", path: join(folder, program) }) });
  const type = await typeFrom(pool, "example/files", "files_file");
  const file = await converge(type, null, { path: "a.txt", content: "one" });
  writeFileSync(join(directory, "a.txt"), "drifted");
  expect(plain((await refreshObject(type, file)).object?.value)).toMatchObject({ content: "drifted" });
});

test("run by hand, a plugin says what it is", async () => {
  const running = run(join(folder, "terraform-provider-files.mjs"), { env: safeEnvironment() });
  await expect(running).rejects.toMatchObject({ code: 1, stderr: expect.stringContaining("is a provider plugin") });
});

for (const peer of ["tofu", "terraform"] as const) {
  describeWith([peer], peer, () => {
    test("creates, updates, imports and destroys through a served provider", async () => {
      const cwd = temporaryFolder();
      const settings = join(cwd, "cli.tfrc");
      writeFileSync(settings, `provider_installation {\n dev_overrides {\n "example/files" = "${folder}"\n }\n}\n`);
      copyFileSync(join(ROOT, "examples/files/main.tf"), join(cwd, "main.tf"));
      const env = safeEnvironment({ TF_CLI_CONFIG_FILE: settings });
      const command = async (...args: string[]) =>
        (await run(tools[peer], [...args, "-no-color"], { cwd, env })).stdout;
      const greeting = join(cwd, "out/greeting.txt");

      expect(await command("apply", "-auto-approve")).toContain("2 added, 0 changed");
      expect(readFileSync(greeting, "utf8")).toBe("Hello, world!\n");

      writeFileSync(join(cwd, "out/old.txt"), "OLD");
      writeFileSync(
        join(cwd, "more.tf"),
        `import {
           to = files_file.old
           id = "old.txt"
         }
         resource "files_file" "old" {
           path    = "old.txt"
           content = provider::files::shout("old")
         }
         data "files_root" "this" {}
         output "root" { value = basename(data.files_root.this.path) }`,
      );
      const output = await command("apply", "-auto-approve", "-var=name=you");
      expect(output).toContain("1 imported, 0 added, 2 changed");
      expect(output).toContain('root = "out"');
      expect(readFileSync(greeting, "utf8")).toBe("Hello, you!\n");

      expect(await command("destroy", "-auto-approve")).toContain("3 destroyed");
      expect([existsSync(greeting), existsSync(join(cwd, "out/old.txt"))]).toEqual([false, false]);
    });
  });
}
