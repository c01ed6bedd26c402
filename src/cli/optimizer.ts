/** Once a flag changes, V8 rejects the compiled code that Node's own modules come with. By now they are loaded. */
const LOADED_MS = 100;
/** From this version, V8 has a cheap compiler for code that is only warm. */
const FIRST_NODE_WITH_MAGLEV = 24;
const INLINING_LIMITS = ["--max-inlined-bytecode-size=30", "--max-inlined-bytecode-size-cumulative=100"];

/**
 * A large plan runs hundreds of functions a few thousand times each. Inlining them into one another takes the optimizer
 * longer than it saves, on cores that the providers need. Only the command does this: a library has no say in its host.
 */
export function limitInlining(): void {
  if (Number.parseInt(process.versions.node, 10) >= FIRST_NODE_WITH_MAGLEV) return;
  setTimeout(() => {
    for (const flag of INLINING_LIMITS) process.getBuiltinModule("node:v8").setFlagsFromString(flag);
  }, LOADED_MS).unref();
}
