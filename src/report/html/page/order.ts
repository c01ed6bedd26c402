import type { Box, Review } from "../model.js";
import { button, element, formatCount, span } from "./elements.js";

const SVG = "http://www.w3.org/2000/svg";
/** In pixels, as styles.css lays the boxes out. */
const ROW = 52;
const MIDDLE = 22;
const GAP = 36;

const MOVES: Readonly<Record<string, readonly [stages: number, rows: number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function wires(boxes: readonly Box[], rows: number): SVGElement {
  const curve = (from: number, to: number): string => {
    const [start, end] = [from * ROW + MIDDLE, to * ROW + MIDDLE];
    return `M0 ${start}C${GAP / 2} ${start} ${GAP / 2} ${end} ${GAP - 5} ${end}H${GAP}m-5 -4l5 4l-5 4`;
  };
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("d", boxes.flatMap(({ after }, to) => after.map((from) => curve(from, to))).join(""));
  const picture = document.createElementNS(SVG, "svg");
  picture.setAttribute("width", String(GAP));
  picture.setAttribute("height", String(rows * ROW - 8));
  picture.ariaHidden = "true";
  picture.append(path);
  return picture;
}

function boxView({ kind, label, entries }: Box, pick: (entries: readonly number[]) => void): HTMLButtonElement {
  const count = formatCount(entries.length);
  const verb = kind === "other" ? `and ${count}` : entries.length > 1 ? `${kind} × ${count}` : kind;
  const name = element("code", {}, [element("bdi", {}, [label])]);
  const view = button(`box ${kind === "delete" ? "destroy" : kind}`, [span("verb", verb), " ", name], () =>
    pick(entries),
  );
  return Object.assign(view, { title: label, tabIndex: -1 });
}

/** The picture is one stop for the Tab key, and the arrow keys move within it. */
export function orderView({ stages }: Review, pick: (entries: readonly number[]) => void): HTMLElement {
  const grid = stages.map((boxes) => boxes.map((box) => boxView(box, pick)));
  const columns = stages.map((boxes, index) =>
    element("li", {}, [
      index > 0 && wires(boxes, Math.max(boxes.length, stages[index - 1]?.length ?? 0)),
      element("div", { className: "stage" }, [span("number", `Stage ${index + 1}`), ...(grid[index] ?? [])]),
    ]),
  );
  grid[0]?.[0]?.setAttribute("tabindex", "0");

  const onkeydown = (event: KeyboardEvent): void => {
    const [move, current] = [MOVES[event.key], event.target];
    if (!move || !(current instanceof HTMLButtonElement)) return;
    event.preventDefault();
    const stage = grid.findIndex((boxes) => boxes.includes(current));
    const boxes = grid[stage + move[0]] ?? [];
    const next = boxes[Math.min((grid[stage]?.indexOf(current) ?? 0) + move[1], boxes.length - 1)];
    if (!next) return;
    [current.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  };
  return element("section", { className: "order" }, [
    element("h2", {}, ["Order of work", span("hint", "A step starts as soon as those it waits for are done.")]),
    element("ol", { onkeydown }, columns),
  ]);
}
