// Building blocks. Text reaches the page only as text nodes, so nothing that a model wrote is ever parsed as HTML.
"use strict";

const LONG_TEXT = 20000;

/** el("td.number", {title: "…"}, "text", child, [more]); empty children are dropped. */
function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Attributes) Object.assign(node, children.shift());
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== undefined && child !== false && child !== "") node.append(child);
  }
  return node;
}

/** A class of its own, so that no value from a record can be taken for attributes. */
class Attributes {}
const attrs = (values) => Object.assign(new Attributes(), values);

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const badge = (text, kind = "plain") => el(`span.badge.${kind}`, text);
const statusBadge = (status) =>
  badge(status.replace("_", " "), status === "correct" ? "good" : status === "wrong" ? "bad" : "odd");

function code(value) {
  const text = asText(value);
  if (text.length <= LONG_TEXT) return el("pre", text);
  const more = el("button", `Show all ${plural(text.length, "character")}`);
  const block = el("pre", text.slice(0, LONG_TEXT), "\n", more);
  more.onclick = () => block.replaceChildren(text);
  return block;
}

function field(title, value) {
  return value === null || value === undefined || value === "" ? null : [el("h4", title), code(value)];
}

/** Its content is built when it is first opened. */
function fold(summary, content, open = false) {
  const details = el("details", attrs({ open }), el("summary", summary), open && el("div", content()));
  if (!open) details.addEventListener("toggle", () => details.append(el("div", content())), { once: true });
  return details;
}

function table(headings, rows) {
  const head = el("thead", el("tr", headings.map((heading) => el("th", heading))));
  return el("div.scroll", el("table", head, el("tbody", rows)));
}

const row = (...cells) => el("tr", cells.map((cell) => el("td", cell)));
