// Finds the fenced samples of the manual. The words after a fence's language say how pages.test.ts runs it:
//
//   sh [exit=N]   Run by bash in the page's folder, which starts as a copy of fixtures/PAGE.
//   ts, js        Run as a module. TypeScript is also compiled strictly against the published types.
//   hcl           Validated as a whole module.
//   file=PATH     Written to the page's folder, for a later sample to use.
//   in=FOLDER     The page goes on in a fresh copy of that folder of the repository.
//   test=FILE     Run by that test instead, which gets it from `samplesFor`.
//   text output   Its lines appear, in order, in what the last sample printed. "..." matches anything.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { ROOT } from "../support/tools.js";

export interface Sample {
  /** Such as `docs/state.md:12`. */
  readonly place: string;
  readonly language: string;
  readonly words: Readonly<Record<string, string | undefined>>;
  readonly code: string;
}

export const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith(".md") && existsSync(join(ROOT, page)),
);

const FENCE = /^( *)(`{3,}|~{3,})(.*)\n([\s\S]*?)^ *\2 *$/gm;
const WORDS = ["exit", "file", "in", "test", "output"];
const PROGRAMS = ["sh", "ts", "js"];
const PROSE = ["text", "json", "mermaid"];

export function samplesIn(page: string, text = readFileSync(join(ROOT, page), "utf8")): Sample[] {
  const markdown = text.replaceAll("\r\n", "\n");
  return [...markdown.matchAll(FENCE)].map(({ 1: indent, 3: info, 4: body, index }) => {
    const [language, ...words] = info.trim().split(/ +/);
    return {
      place: `${page}:${markdown.slice(0, index).split("\n").length}`,
      language,
      words: Object.fromEntries(words.map((word) => [word.split("=")[0], word.split("=")[1] ?? ""])),
      code: body.replace(new RegExp(`^ {0,${indent.length}}`, "gm"), ""),
    };
  });
}

/** The code of every sample that names this test file. */
export function samplesFor(testUrl: string): string[] {
  const test = relative(ROOT, fileURLToPath(testUrl));
  return PAGES.flatMap((page) => samplesIn(page))
    .filter(({ words }) => words.test === test)
    .map(({ code }) => code);
}

export function isProgram({ language, words }: Sample): boolean {
  return PROGRAMS.includes(language) && words.file === undefined && words.test === undefined;
}

/** A line for each of a page's samples that nothing would run. */
export function unrun(samples: readonly Sample[]): string[] {
  return samples.flatMap((sample, at) => {
    const reason = whyUnrun(sample, samples.slice(at + 1));
    return reason ? [`${sample.place}: ${reason}`] : [];
  });
}

function whyUnrun({ language, words }: Sample, later: readonly Sample[]): string | undefined {
  const stray = Object.keys(words).find((word) => !WORDS.includes(word));
  if (stray !== undefined) return `"${stray}" means nothing here`;
  if (words.test !== undefined) {
    const path = join(ROOT, words.test);
    const takesIt = existsSync(path) && readFileSync(path, "utf8").includes("samplesFor(import.meta.url)");
    return takesIt ? undefined : `${words.test} does not call samplesFor`;
  }
  if (words.file !== undefined) {
    const next = later.find((sample) => isProgram(sample) || sample.words.in !== undefined);
    return next && next.words.in === undefined ? undefined : "no later sample runs in this file's folder";
  }
  return [...PROGRAMS, ...PROSE, "hcl"].includes(language) ? undefined : `nothing runs the language "${language}"`;
}
