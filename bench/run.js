// Times whole commands of Groundplan and its peers in one run. docs/performance.md explains the columns.
//
//   npm run bench -- [--peers tofu,terraform] [--runs 1] [WORKLOAD[:SIZE]...]
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { startMoto } from "../test/support/servers.js";
import { ROOT, safeEnvironment, tools } from "../test/support/tools.js";
import { workloadNamed } from "./workloads.js";

const GROUNDPLAN = [process.execPath, join(ROOT, "bin/groundplan.js")];
const FLOOR = [process.execPath, fileURLToPath(new URL("floor.js", import.meta.url))];

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { peers: { type: "string", default: "tofu,terraform" }, runs: { type: "string", default: "1" } },
});
const peers = options.peers.split(",").filter(Boolean);
const workloads = (positionals.length > 0 ? positionals : ["one", "wide", "pairs", "modules", "aws"]).map(
  workloadNamed,
);

function execute([program, ...args], place, output = "ignore") {
  const result = spawnSync(program, args, { ...place, stdio: ["ignore", output, "pipe"], encoding: "utf8" });
  if (result.status !== 0) throw new Error(`${[program, ...args].join(" ")} failed:\n${result.error ?? result.stderr}`);
  return result.stdout;
}

/** The memory is that of the largest process, which may be a provider. */
function timed(command, place) {
  const report = join(place.cwd, "peak-memory");
  const began = performance.now();
  execute([tools.time, "--format=%M", `--output=${report}`, ...command], place);
  return { seconds: (performance.now() - began) / 1000, mebibytes: Number(readFileSync(report, "utf8")) / 1024 };
}

/** Lends `work` a new folder in which the engine has run `init`. */
function inFolder({ files, isStack }, engine, env, work) {
  const cwd = mkdtempSync(join(tmpdir(), "groundplan-bench-"));
  try {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), text);
    }
    execute([...engine, ...(isStack ? ["stack"] : []), "init"], { cwd, env });
    return work({ cwd, env });
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

function cycle(workload, engine, env) {
  return inFolder(workload, engine, env, (place) => {
    for (const args of workload.untimed) execute([...GROUNDPLAN, ...args], place);
    const steps = Object.entries(workload.steps);
    return Object.fromEntries(steps.map(([step, args]) => [step, timed([...engine, ...args], place)]));
  });
}

function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

function printRow(cells) {
  console.log(`| ${cells.map((cell) => cell.padEnd(18)).join(" | ")} |`);
}

function measure(workload, env) {
  const engines = [GROUNDPLAN, ...(workload.isStack ? [] : peers.map((peer) => [tools[peer]]))];
  // The engines take turns, so that a slow spell of the machine falls on all of them.
  const rounds = Array.from({ length: Number(options.runs) }, () => engines.map((each) => cycle(workload, each, env)));
  const floors = workload.hasFloor
    ? JSON.parse(inFolder(workload, GROUNDPLAN, env, (place) => execute(FLOOR, place, "pipe")))
    : {};

  for (const step of Object.keys(workload.steps)) {
    const medians = (figure) => engines.map((_, index) => median(rounds.map((round) => round[index][step][figure])));
    const [seconds, mebibytes] = [medians("seconds"), medians("mebibytes")];
    const cell = (index) =>
      seconds[index] ? `${seconds[index].toFixed(2)} s, ${mebibytes[index].toFixed(0)} MiB` : "";
    const floor = step in floors ? `${floors[step].toFixed(2)} s` : "";
    const lead = engines.length > 1 ? `${(Math.min(...seconds.slice(1)) / seconds[0]).toFixed(1)}x` : "";
    printRow([workload.name, step, floor, cell(0), ...peers.map((_, index) => cell(index + 1)), lead]);
  }
}

const moto = workloads.some(({ needsAws }) => needsAws) ? await startMoto() : undefined;
try {
  printRow(["Workload", "Step", "Floor", "Groundplan", ...peers, "Lead"]);
  for (const workload of workloads) measure(workload, safeEnvironment(moto && { AWS_ENDPOINT_URL: moto.url }));
} finally {
  await moto?.stop();
}
