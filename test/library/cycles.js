// Opens, plans and closes a project many times, and prints what the process holds after a warm-up and at the end.
//   node --expose-gc --no-opt --no-sparkplug cycles.js LIBRARY FOLDER CYCLES
import { readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const [library, directory, cycles] = process.argv.slice(2);
const { Project } = await import(pathToFileURL(library).href);
// One signal for all, as a service has.
const { signal } = new AbortController();
const files = { "main.tf": 'resource "terraform_data" "a" { count = 5 }' };

function collectedHeap() {
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

async function repeat(count) {
  for (let cycle = 0; cycle < count; cycle++) {
    const project = await Project.open({
      ...(directory ? { directory } : { files }),
      environment: process.env,
      signal,
    });
    if (!(await project.plan()).changes.length) throw new Error("The plan is empty");
    await project.close();
  }
  await sleep(100);
  return {
    // One reading alone can be a quarter of a megabyte too high.
    heap: Math.min(...Array.from({ length: 5 }, collectedHeap)),
    descriptors: readdirSync("/proc/self/fd").length,
    children: readFileSync(`/proc/self/task/${process.pid}/children`, "utf8"),
    temporary: readdirSync(tmpdir()),
  };
}

console.log(JSON.stringify([await repeat(cycles * 0.3), await repeat(cycles * 0.7)]));
