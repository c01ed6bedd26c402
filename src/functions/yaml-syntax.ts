import type { Document, ParsedNode, YAMLError } from "yaml";
import { ArgumentError } from "../hcl/scope.js";
import { yaml } from "./libraries.js";

export interface ParsedYaml {
  /** The text that the nodes' ranges refer to. It has the same lines as the text given. */
  readonly source: string;
  readonly root: ParsedNode | null;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters that YAML forbids
const CONTROL_CHARACTER = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f]/;
/** The failsafe schema leaves every scalar as text, to be read by Terraform's rules. */
const OPTIONS = { schema: "failsafe", uniqueKeys: false, resolveKnownTags: false, prettyErrors: false } as const;
/** Each repair parses the text again, so this bounds how many characters all of them read. */
const REPAIR_BUDGET = 1_000_000;

export function invalidAt(source: string, offset: number, reason: string): ArgumentError {
  return new ArgumentError(`line ${source.slice(0, offset).split("\n").length} of the YAML text: ${reason}`, 0);
}

export function parseYaml(given: string): ParsedYaml {
  let source = given.replace(/\r\n?/g, "\n");
  const control = source.search(CONTROL_CHARACTER);
  if (control >= 0) throw invalidAt(source, control, "control characters are not allowed");
  let failure: ArgumentError | undefined;
  for (let spent = 0; ; spent += given.length) {
    const [document, second] = yaml().parseAllDocuments(source, OPTIONS);
    if (document === undefined) throw new ArgumentError("the text holds no YAML document", 0);
    const problem = firstProblem(document);
    if (!problem && second) throw invalidAt(source, second.range[0], "only one document is allowed");
    if (!problem) return { source, root: document.contents };
    failure ??= invalidAt(
      source,
      problem.pos[0],
      problem.code === "RESOURCE_EXHAUSTION" ? "it is nested too deeply" : problem.message,
    );
    const line = spent < REPAIR_BUDGET ? underIndentedLine(source, problem) : undefined;
    if (line === undefined) throw failure;
    source = source.slice(0, line) + deepestIndent(given) + source.slice(line);
  }
}

/** Terraform needs no space before a comment that follows a quote or a bracket. */
function firstProblem({ errors }: Document.Parsed): YAMLError | undefined {
  return errors.find(({ code, message }) => code !== "MISSING_CHAR" || !message.startsWith("Comments"));
}

/** Inside brackets and quotes, YAML wants lines indented past their key. Terraform does not, and the space means nothing. */
function underIndentedLine(source: string, { code, message, pos: [at] }: YAMLError): number | undefined {
  const inside = (code === "BAD_INDENT" && message.startsWith("Flow")) || message.startsWith("Missing closing");
  const ahead = source.slice(at).search(/\S/);
  if (!inside || ahead < 0) return undefined;
  const start = source.lastIndexOf("\n", at + ahead) + 1;
  return source.slice(start, at + ahead).trim() === "" ? start : undefined;
}

function deepestIndent(source: string): string {
  const leads = source.match(/^[ ?:-]*/gm) ?? [];
  return " ".repeat(leads.reduce((width, lead) => Math.max(width, lead.length), 0) + 1);
}
