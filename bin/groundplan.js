#!/usr/bin/env node
// Runs what scripts/build-command.js made. Another version of Node ignores the cache, and starts a little slower.
const { readFileSync } = process.getBuiltinModule("node:fs");
const { createRequire } = process.getBuiltinModule("node:module");
const { Script } = process.getBuiltinModule("node:vm");

const url = new URL("../dist/command.js", import.meta.url);
const cachedData = readFileSync(new URL("command.cache", url));
const load = new Script(readFileSync(url, "utf8"), { filename: url.href, cachedData }).runInThisContext();
await load(createRequire(url), url.href).main((specifier) => import(specifier));
