import type { DiffLine } from "../model.js";
import { element, span } from "./elements.js";

const LOOKS = { "+": "create", "-": "destroy", "~": "update", "": "unchanged" } as const;
const FORCES = " # forces replacement";

function depthOf(line: DiffLine | undefined): number {
  return line?.[1].search(/\S/) ?? -1;
}

function lineView(tag: "div" | "summary", [sign, text]: DiffLine): HTMLElement {
  const forces = text.endsWith(FORCES);
  const isComment = sign === "" && text.trimStart().startsWith("# (");
  return element(tag, { className: `line ${isComment ? "comment" : LOOKS[sign]}` }, [
    span("sign", sign),
    element("code", {}, [
      forces ? `${text.slice(0, -FORCES.length)} ` : text,
      forces && span("forces", "forces replacement"),
    ]),
  ]);
}

/** Each nested block, collection and document folds by itself. */
export function diffView(lines: readonly DiffLine[]): HTMLElement {
  const view = element("div", { className: "diff" });
  const open: { readonly depth: number; readonly fold: HTMLElement }[] = [];
  for (const [index, line] of lines.entries()) {
    const depth = depthOf(line);
    while (depth >= 0 && depth <= (open.at(-1)?.depth ?? -1)) open.pop();
    const parent = open.at(-1)?.fold ?? view;
    if (index > 0 && depth >= 0 && depthOf(lines[index + 1]) > depth) {
      open.push({ depth, fold: parent.appendChild(element("details", { open: true }, [lineView("summary", line)])) });
    } else parent.append(lineView("div", line));
  }
  return view;
}
