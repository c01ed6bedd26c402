// Bundles each program into dist/, or into the folder given as the first argument.
import { copyFileSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { buildCommand } from "./build-command.js";

const outdir = process.argv[2] ?? "dist";

rmSync(outdir, { recursive: true, force: true });
await buildCommand(outdir);
await build({
  entryPoints: { index: "src/index.ts", pulumi: "src/pulumi/main.ts" },
  outdir,
  bundle: true,
  splitting: true,
  packages: "external",
  format: "esm",
  platform: "node",
  target: "node20",
  logLevel: "warning",
});
// Checked in, because rolling the declarations up takes many times longer than all of the above.
copyFileSync("api/groundplan.d.ts", `${outdir}/index.d.ts`);
