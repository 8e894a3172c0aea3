// Turning data into elements. The user's text only ever becomes text nodes, never markup.

export const $ = (id) => document.getElementById(id);
export const count = (number) => number.toLocaleString("en");

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child || child === ""));
  return node;
}

export function cardElement(card, { form, prose }) {
  const pictures = card.pictures.map((src) => Object.assign(element("img"), { src, alt: `Row ${card.id}` }));
  const width = (name, text) => (text.length > 48 ? "long" : prose.includes(name) ? "prose" : "");
  const field = ([name, text]) => element("div", width(name, text), element("dt", "", name), element("dd", "", text));
  const fields =
    form === "text" ? element("p", "", card.fields[0][1]) : element("dl", "", ...card.fields.map(field));
  const node = element("li", "card", element("div", "content", ...pictures, fields), element("footer"));
  node.dataset.id = card.id;
  for (const text of node.querySelectorAll("p, dd")) text.dir = "auto";
  return node;
}

export function drawAnswer(node, card, withAuthor) {
  const answer = card.unsaved ?? card.answer;
  node.dataset.state = card.unsaved ? "saving" : (answer?.state ?? "pending");
  const when = answer?.time && new Date(answer.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const notes = [
    card.suggested && `looks like ${card.suggested}`,
    withAuthor && when && `${answer.who}, ${when}`,
    answer?.reason,
  ];
  const parts = [
    element("span", "id", card.id),
    element("span", "note", notes.filter(Boolean).join(" · ")),
    answer && element("span", "answer", answer.label || answer.state),
  ];
  node.lastChild.replaceChildren(...parts.filter(Boolean));
}

export function classElement({ name, labels, key, isNew }, most) {
  const bar = element("span", "bar");
  bar.style.width = `calc((100% - 20px) * ${labels / most})`;
  const breakable = name.split(/(?<=_)/).flatMap((part) => [part, element("wbr")]);
  const title = element("span", "title", ...(isNew ? [`Add the class “${name}”`] : breakable));
  const pick = element("button", "pick", key && element("kbd", "", key), title);
  pick.title = name;
  if (isNew) return element("li", "new", pick);
  pick.append(element("span", "count", count(labels)), bar);
  const rename = element("button", "rename", "✎");
  rename.title = rename.ariaLabel = `Rename ${name}`;
  return element("li", "", pick, rename);
}

// The interval is the headline: from a handful of rows, the estimate alone would mislead.
export function drawAccuracy({ accuracy, progress, target, open }) {
  $("accuracy").textContent = accuracy ? `${Math.floor(100 * accuracy.low)}–${Math.ceil(100 * accuracy.high)}%` : "–";
  $("interval").textContent = accuracy
    ? `A 95% interval. The model is right on ${Math.round(100 * accuracy.estimate)}% of a random ` +
      `sample of ${count(accuracy.audited)} that it is not trained on.`
    : open ? "A few rows are drawn at random to measure it. None has a label yet." : "No row is open.";
  drawChart(progress, target);
}

// Each point is [labels, estimate, low, high].
function drawChart(points, target) {
  const [first, last] = [points[0]?.[0] ?? 0, points.at(-1)?.[0] ?? 0];
  const x = (labels) => 34 + (260 * (labels - first)) / (last - first || 1);
  const y = (share) => 94 - 88 * share;
  const along = (some, value) => some.map((point) => `${x(point[0])},${y(point[value])}`).join(" ");
  const level = (share, kind) => shape("line", { class: kind, x1: 34, x2: 294, y1: y(share), y2: y(share) });
  const text = (words, x, y, anchor) => shape("text", { x, y, "text-anchor": anchor }, words);
  const shapes = [0, 0.5, 1].flatMap((share) => [level(share, "grid"), text(`${100 * share}%`, 29, y(share) + 3, "end")]);
  if (points.length) {
    shapes.push(
      shape("polygon", { points: `${along(points, 2)} ${along(points.toReversed(), 3)}` }),
      shape("polyline", { points: along(points, 1) }),
      shape("circle", { cx: x(last), cy: y(points.at(-1)[1]), r: 3 }),
      text(count(first), 34, 108, "start"),
    );
  }
  if (last > first) shapes.push(text(`${count(last)} labels`, 294, 108, "end"));
  if (target) shapes.push(level(target, "target"));
  $("chart").replaceChildren(...shapes);
}

function shape(tag, attributes, text = "") {
  const node = document.createElementNS($("chart").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(text);
  return node;
}
