import { createHash } from "node:crypto";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { defineProvider } from "groundplan";

/** @param {string} text */
const sha256 = (text) => createHash("sha256").update(text).digest("hex");

/**
 * What is on the disk now, or null if the file is gone.
 * @param {string} location
 */
async function observe(location) {
  try {
    const content = await readFile(location, "utf8");
    return { location, content, sha256: sha256(content) };
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === "ENOENT") return null;
    throw error;
  }
}

const files = defineProvider({
  schema: { root: { type: "string", default: ".", description: "The folder that paths are relative to." } },
  configure: ({ root }, { directory }) => ({ root: resolve(directory, root) }),
}).resource("files_file", {
  schema: {
    path: { type: "string", forcesReplacement: true },
    content: { type: "string" },
    location: { type: "string", computed: true, stable: true },
    sha256: { type: "string", computed: true },
  },
  async create({ path, content }, { client }) {
    const location = resolve(client.root, path);
    await mkdir(dirname(location), { recursive: true });
    // "wx" refuses to overwrite a file that is already there. Import it instead.
    await writeFile(location, content, { flag: "wx" });
    return { location, sha256: sha256(content) };
  },
  read: ({ location }) => observe(location),
  async update({ content }, { location }) {
    await writeFile(location, content);
    return { sha256: sha256(content) };
  },
  delete: ({ location }) => rm(location, { force: true }),
  async import(path, { client }) {
    const found = await observe(resolve(client.root, path));
    return found && { path, ...found };
  },
});

export default { providers: { "example/files": files } };
