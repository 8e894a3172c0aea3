// The two charts: accuracy by labels, and rows found by rows read.

import { count, counted } from "./wording.js";

const FRAME = { left: 36, right: 294, top: 6, bottom: 94 };

/** @param {Status} status */
export function accuracyChart({ progress, labeled, accuracy, settings }) {
  const points = progress.filter(([labels]) => labels < labeled);
  if (accuracy) points.push([labeled, accuracy.estimate, accuracy.low, accuracy.high]);
  if (points.length < 2) return null;
  const plot = new Plot(points[0][0], points[points.length - 1][0], 1);
  const column = (/** @type {1 | 2 | 3} */ place) => points.map((point) => [point[0], point[place]]);
  return plot.draw("Accuracy by number of labels", "labels", [
    ...[0, 0.5, 1].flatMap((share) => plot.level(share, `${100 * share}%`)),
    shape("polygon", { points: plot.path([...column(2), ...column(3).toReversed()]) }),
    shape("polyline", { points: plot.path(column(1)) }),
    ...(settings.target ? plot.level(settings.target, "", "target") : []),
  ]);
}

/** @param {Finding} finding */
export function findingChart({ curve, read, found }) {
  if (read < 2) return null;
  const steps = curve.flatMap(([then, total]) => [
    [then - 1, total - 1],
    [then, total],
  ]);
  const most = Math.max(found, 1);
  const plot = new Plot(0, read, most);
  return plot.draw(`${counted(found, "row")} found in ${count(read)} read`, "read", [
    ...[0, most].flatMap((rows) => plot.level(rows, count(rows))),
    shape("polyline", { points: plot.path([[0, 0], ...steps, [read, found]]) }),
  ]);
}

class Plot {
  /**
   * @param {number} first
   * @param {number} last
   * @param {number} highest
   */
  constructor(first, last, highest) {
    this.first = first;
    this.last = last;
    this.x = (/** @type {number} */ value) =>
      FRAME.left + ((FRAME.right - FRAME.left) * (value - first)) / (last - first);
    this.y = (/** @type {number} */ value) => FRAME.bottom - ((FRAME.bottom - FRAME.top) * value) / highest;
  }

  /** @param {number[][]} points */
  path(points) {
    return points.map(([x, y]) => `${this.x(x)},${this.y(y)}`).join(" ");
  }

  /**
   * @param {number} value
   * @param {string} name
   */
  level(value, name, kind = "grid") {
    const y = this.y(value);
    return [
      shape("line", { class: kind, x1: FRAME.left, x2: FRAME.right, y1: y, y2: y }),
      shape("text", { x: FRAME.left - 5, y: y + 3, "text-anchor": "end" }, name),
    ];
  }

  /**
   * @param {string} title
   * @param {string} unit
   * @param {SVGElement[]} shapes
   */
  draw(title, unit, shapes) {
    const y = FRAME.bottom + 14;
    return shape(
      "svg",
      { class: "chart", viewBox: "0 0 300 112", role: "img", "aria-label": title },
      ...shapes,
      shape("text", { x: FRAME.left, y }, count(this.first)),
      shape("text", { x: FRAME.right, y, "text-anchor": "end" }, `${count(this.last)} ${unit}`),
    );
  }
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 * @param {(SVGElement | string)[]} children
 */
function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}
