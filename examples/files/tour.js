// Runs this folder's configuration through a create, drift, a repair and a destroy.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const bin = fileURLToPath(new URL("bin/groundplan.js", import.meta.resolve("groundplan/package.json")));
process.chdir(import.meta.dirname);

function groundplan(...args) {
  console.log(`$ groundplan ${args.join(" ")}`);
  const { status } = spawnSync(process.execPath, [bin, ...args], { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

function showGreeting() {
  console.log(`\n$ cat out/greeting.txt\n${readFileSync("out/greeting.txt", "utf8")}`);
}

console.log("=== 1. Create two files ===\n");
groundplan("apply", "-auto-approve");
showGreeting();

console.log("=== 2. Someone edits one by hand, and a plan finds the drift ===\n");
console.log("$ echo 'Edited by hand' > out/greeting.txt");
writeFileSync("out/greeting.txt", "Edited by hand\n");
groundplan("plan");

console.log("\n=== 3. Repair it ===\n");
groundplan("apply", "-auto-approve");
showGreeting();

console.log("=== 4. Destroy both ===\n");
groundplan("destroy", "-auto-approve");
