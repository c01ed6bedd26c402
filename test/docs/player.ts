import { cpSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { transformSync } from "esbuild";
import { expect } from "vitest";
import { BIN, Folder, type Result } from "../support/cli.js";
import { ROOT } from "../support/tools.js";
import { typeErrors } from "../support/types.js";
import { isProgram, type Sample } from "./samples.js";

/** What running an example by hand leaves in it. */
const LEFT_OVER = /^(\.terraform.*|.*\.tfstate.*|node_modules|out|build)$/;

/** Plays one page's samples as a reader would, with the built package installed above the working folder. */
export class Player {
  readonly #folder = new Folder({ "package.json": '{ "type": "module" }' });
  readonly #typeScript: string[] = [];
  #directory = "";
  #names = 0;
  #printed = "";

  constructor(page: string) {
    const links = {
      "node_modules/groundplan": dirname(dirname(BIN)),
      "node_modules/@types": join(ROOT, "node_modules/@types"),
      "node_modules/.bin/groundplan": BIN,
    };
    for (const [name, target] of Object.entries(links)) {
      mkdirSync(dirname(this.#path(name)), { recursive: true });
      symlinkSync(target, this.#path(name));
    }
    this.#folder.env.PATH = [this.#path("node_modules/.bin"), process.env.PATH].join(delimiter);
    const fixture = `test/docs/fixtures/${basename(page, ".md")}`;
    this.#enter(existsSync(join(ROOT, fixture)) ? fixture : undefined);
  }

  async play(sample: Sample): Promise<void> {
    const { place, language, words, code } = sample;
    if (words.test !== undefined) return;
    if (words.in !== undefined) this.#enter(words.in);
    if (words.file !== undefined) this.#write(words.file, code);
    else if (words.output !== undefined) expectLines(place, code, this.#printed);
    else if (isProgram(sample) || language === "hcl") {
      const { code: status, output } = await this.#run(sample);
      expect(status, `${place} printed:\n${output}`).toBe(Number(words.exit ?? 0));
      this.#printed = output;
    }
  }

  typeErrors(): string[] {
    return this.#typeScript.length > 0 ? typeErrors(this.#typeScript) : [];
  }

  #run({ language, code }: Sample): Promise<Result> {
    if (language === "sh") return this.#shell(this.#directory, code);
    const name = `sample-${++this.#names}`;
    if (language === "hcl") {
      this.#folder.write({ [`${name}/main.tf`]: code });
      return this.#shell(name, "groundplan init -backend=false; groundplan validate");
    }
    this.#write(`${name}.${language}`, code);
    return this.#shell(this.#directory, `node ${name}.js`);
  }

  #shell(directory: string, script: string): Promise<Result> {
    return this.#folder.spawn("bash", ["--norc", "-euo", "pipefail", "-c", `cd ${directory}\n${script}`], { input: "" })
      .result;
  }

  #write(name: string, code: string): void {
    const path = join(this.#directory, name);
    this.#folder.write({ [path]: code });
    if (!path.endsWith(".ts")) return;
    this.#typeScript.push(this.#path(path));
    this.#folder.write({ [path.replace(/ts$/, "js")]: transformSync(code, { loader: "ts", target: "node20" }).code });
  }

  #enter(source: string | undefined): void {
    this.#directory = `folder-${++this.#names}`;
    const target = this.#path(this.#directory);
    mkdirSync(target);
    if (source)
      cpSync(join(ROOT, source), target, { recursive: true, filter: (path) => !LEFT_OVER.test(basename(path)) });
  }

  #path(name: string): string {
    return join(this.#folder.path, name);
  }
}

function expectLines(place: string, expected: string, printed: string): void {
  let from = 0;
  for (const piece of expected.split(/\n|\.\.\./).map((each) => each.trim())) {
    const at = printed.indexOf(piece, from);
    expect(at, `${place} expects "${piece}" next in:\n${printed}`).not.toBe(-1);
    from = at + piece.length;
  }
}
