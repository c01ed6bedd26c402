// Makes `import text from "./file?browser"` give that script or style sheet, bundled for a browser, as a string.
import { dirname, resolve } from "node:path";
import { build } from "esbuild";

const SUFFIX = /\?browser$/;
const PREFIX = "\0browser:";

async function bundled(path) {
  const { outputFiles } = await build({ entryPoints: [path], bundle: true, minify: true, write: false });
  return outputFiles[0].text;
}

const pathOf = (specifier, importer) => resolve(dirname(importer), specifier.replace(SUFFIX, ""));

export const esbuildBrowserBundles = {
  name: "browser-bundles",
  setup(plugin) {
    plugin.onResolve({ filter: SUFFIX }, ({ path, importer }) => ({
      path: pathOf(path, importer),
      suffix: "?browser",
    }));
    plugin.onLoad({ filter: /\.(ts|css)$/ }, async ({ path, suffix }) =>
      suffix === "?browser" ? { contents: await bundled(path), loader: "text" } : undefined,
    );
  },
};

export const viteBrowserBundles = {
  name: "browser-bundles",
  enforce: "pre",
  // The added extension keeps Vite from taking the result for a style sheet.
  resolveId: (specifier, importer) => (SUFFIX.test(specifier) ? `${PREFIX}${pathOf(specifier, importer)}.js` : null),
  async load(id) {
    if (!id.startsWith(PREFIX)) return null;
    return `export default ${JSON.stringify(await bundled(id.slice(PREFIX.length, -".js".length)))};`;
  },
};
