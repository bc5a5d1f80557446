// A line plot of accuracy. A dot's area grows with the count behind it.

import { svg } from "../../pages/assets/dom.js";
import { percent } from "./parts.js";

/** `points` are `{x, y, count}`. `unit` follows each x, and `diagonal` adds the line on which x is y. */
export function linePlot(points, { ticks, label, unit = "", diagonal = false }) {
  const [low, high] = [ticks[0], Math.max(ticks.at(-1), ...points.map((point) => point.x), ticks[0] + 1)];
  const most = Math.max(...points.map(({ count }) => count));
  const x = (value) => 36 + (286 * (value - low)) / (high - low);
  const y = (value) => 160 - 150 * value;
  const describe = (point) => `${label} ${Math.round(point.x)}${unit}: ${percent(point.y)} of ${point.count}`;
  const dot = (point) => svg(
    "circle", { cx: x(point.x), cy: y(point.y), r: 1.5 + 3 * Math.sqrt(point.count / most) }, svg("title", {}, describe(point)),
  );
  return svg(
    "svg", { viewBox: "0 0 340 192", role: "img", "aria-label": `Accuracy. ${points.map(describe).join(". ")}` },
    ...[0, 0.25, 0.5, 0.75, 1].flatMap((level) => [
      svg("line", { x1: x(low), x2: x(high), y1: y(level), y2: y(level) }),
      svg("text", { x: 30, y: y(level) + 3, "text-anchor": "end" }, `${100 * level}%`),
    ]),
    ...ticks.map((tick) => svg("text", { x: x(tick), y: 174, "text-anchor": "middle" }, `${tick}${unit}`)),
    svg("text", { x: 180, y: 189, "text-anchor": "middle" }, label),
    diagonal && svg("line", { class: "ideal", x1: x(low), y1: y(0), x2: x(high), y2: y(1) }),
    svg("polyline", { points: points.map((point) => `${x(point.x)},${y(point.y)}`).join(" ") }),
    ...points.map(dot),
  );
}
