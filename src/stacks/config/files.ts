import { posix } from "node:path";
import type { FileSource } from "../../config/files.js";
import { type Diagnostic, failOnErrors } from "../../diagnostics/diagnostic.js";
import type { Block } from "../../hcl/ast.js";
import { type BodySchema, bodyContent } from "../../hcl/body.js";
import { parseFile } from "../../hcl/parse.js";
import { compareText } from "../../values/text.js";

/** One kind of file, and the blocks that it may hold. */
export interface FileKind {
  readonly names: RegExp;
  readonly schema: BodySchema;
}

/** The blocks of all such files in a folder, or undefined if it has none. Throws unless they all parse. */
export async function readBlocks(files: FileSource, directory: string, kind: FileKind): Promise<Block[] | undefined> {
  const names = ((await files.list(directory)) ?? []).filter((name) => kind.names.test(name)).sort(compareText);
  if (names.length === 0) return undefined;
  const parsed = await Promise.all(names.map(async (name) => parseFile(await files.read(posix.join(directory, name)))));
  const diagnosticsIn = (parts: readonly { readonly diagnostics: readonly Diagnostic[] }[]): Diagnostic[] =>
    parts.flatMap(({ diagnostics }) => diagnostics);
  failOnErrors(diagnosticsIn(parsed));
  const contents = parsed.map(({ body }) => bodyContent(body, kind.schema));
  failOnErrors(diagnosticsIn(contents));
  return contents.flatMap(({ blocks }) => blocks);
}
