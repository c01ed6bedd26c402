import { defineConfig } from "vitest/config";
import { viteBrowserBundles } from "./scripts/browser-bundles.js";

export default defineConfig({
  plugins: [viteBrowserBundles],
  test: {
    include: ["test/**/*.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
