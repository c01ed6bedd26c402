// The native file lock is found by some fifteen small modules, and loading them one by one is a twentieth of a small
// plan. This puts them in the bundle. They still find the native part in the installed package.
import { readFileSync } from "node:fs";

function replacing(before, after, loader) {
  return ({ path }) => {
    const text = readFileSync(path, "utf8");
    if (!text.includes(before)) return { errors: [{ text: `${path} no longer has ${before}` }] };
    return { contents: text.replace(before, after), loader };
  };
}

export const inlinedLockLoader = {
  name: "lock-loader",
  setup(plugin) {
    // esbuild follows only a plain `require`.
    plugin.onLoad({ filter: /state.file-lock\.ts$/ }, replacing("createRequire(import.meta.url)", "require", "ts"));
    const installed = 'require("node:module").createRequire(commandUrl).resolve("fs-native-extensions")';
    plugin.onLoad({ filter: /fs-native-extensions.binding\.js$/ }, replacing("__filename", installed, "js"));
  },
};
