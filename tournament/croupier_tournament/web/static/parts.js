// Draws the parts that croupier.rules.picture defines, for any game. Strings are only ever inserted
// as text nodes, so names from bots and plugins cannot inject HTML.
"use strict";

const MAX_BOXES = 12;
const MAX_DICE = 100;
// For each face, the cells of a three-by-three grid that hold a pip.
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

// A page opened from a file cannot use fetch, so its data is embedded in it, compressed.
function unpack(text) {
  const packed = Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(unpacked).json();
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function times(count, make) {
  return Array.from({ length: Math.min(count, MAX_DICE) }, (_, index) => make(index));
}

// A null face draws a hidden die.
function die(face, sides = 6, marked = false) {
  const pip = (cell) =>
    svg("circle", { cx: 11 + 9 * (cell % 3), cy: 11 + 9 * Math.floor(cell / 3), r: 3.3 });
  const numeral = (text) => svg("text", { x: 20, y: 21, class: `digits-${text.length}` }, text);
  const hasPips = sides <= 6 && PIPS[face];
  return svg(
    "svg",
    {
      class: `die${face === null ? " unknown" : ""}${marked ? " marked" : ""}`,
      viewBox: "0 0 40 40",
      role: "img",
      "aria-label": face === null ? "hidden die" : `${face}${marked ? ", marked" : ""}`,
    },
    sides <= 6
      ? svg("rect", { x: 1.5, y: 1.5, width: 37, height: 37, rx: 8 })
      : svg("polygon", { points: "12,1.5 28,1.5 38.5,12 38.5,28 28,38.5 12,38.5 1.5,28 1.5,12" }),
    hasPips ? PIPS[face].map(pip) : numeral(String(face ?? "?")),
  );
}

function diceRow({ faces, hidden, marked, sides }) {
  const dice = [
    ...faces.map((face) => die(face, sides, marked.includes(face))),
    ...times(hidden, () => die(null, sides)),
  ];
  return html("div", { class: "row" }, dice.length ? dice : html("span", { class: "none" }, "none"));
}

function cup(part) {
  const shape = svg(
    "svg",
    { class: `beaker${part.hidden ? "" : " lifted"}`, viewBox: "0 0 40 44", "aria-hidden": true },
    svg("path", { d: "M11 3h18q3 0 3.4 3L36 37H4L7.6 6Q8 3 11 3z" }),
    svg("rect", { x: 2, y: 36, width: 36, height: 6, rx: 2.5 }),
  );
  return html("div", { class: "cupped" }, shape, diceRow(part));
}

function track({ stops, reached }) {
  const stop = (name, index) => {
    const place = index + 1 === reached ? "here" : index < reached ? "passed" : "";
    return html("li", { class: place, "aria-current": place === "here" }, String(name));
  };
  return html("ol", {}, stops.map(stop));
}

function tally({ value, out_of: outOf, spent, face }) {
  const counted = face !== null && die(face, face);
  if (outOf === null) {
    return html("div", { class: "row" }, html("b", {}, value, counted && " ×"), counted);
  }
  const figure = [html("b", {}, value), html("span", { class: "none" }, `of ${outOf}`)];
  if (outOf > MAX_BOXES) {
    const bar = html("progress", { value, max: outOf, "aria-hidden": true });
    return [html("div", { class: "row" }, figure, counted), bar];
  }
  const box = (at) => html("i", { class: at < spent ? "spent" : at < spent + value ? "full" : "" });
  const said = `${value} of ${outOf}${spent ? `, and ${spent} spent` : ""}`;
  const boxes = html("span", { class: "boxes", role: "img", "aria-label": said }, times(outOf, box));
  return html("div", { class: "row" }, counted || figure, boxes);
}

function drawPart(part) {
  const body = { dice: diceRow, cup, track, tally }[part.kind];
  if (!body) return html("p", { class: "part words" }, part.label);
  const label = part.label && html("span", { class: "label" }, part.label);
  return html("div", { class: `part ${part.kind}` }, label, body(part));
}

// `badges` has an optional short label for each seat, such as its place or its fault.
function drawBoard(board, frame, names, badges = []) {
  const at = (seat) => frame.parts.filter((part) => part.seat === seat).map(drawPart);
  const place = (name, seat) =>
    html(
      "section",
      { class: `seat${seat === frame.seat ? " acting" : ""}` },
      html(
        "header",
        {},
        html("span", { class: "number", title: `Seat ${seat}` }, seat),
        html("h3", { title: name }, name),
        badges[seat] && html("span", { class: "badge" }, badges[seat]),
      ),
      html("div", { class: "parts" }, at(seat)),
    );
  board.replaceChildren(
    html("div", { class: "middle parts" }, at(null)),
    html("div", { class: `seats seats-${names.length}` }, names.map(place)),
  );
  // The board never shrinks, so that the content below it does not jump from step to step.
  board.style.minHeight = `${board.getBoundingClientRect().height}px`;
  window.onresize = () => (board.style.minHeight = "");
}

function drawWords(frame) {
  return [
    ...frame.faults.map((words) => html("span", { class: "fault" }, words)),
    ...frame.words.map((words) => html("span", {}, words)),
  ];
}

// Centres an item by scrolling only its list. scrollIntoView would scroll the page too.
function scrollToItem(list, item) {
  list.scrollTop = item.offsetTop - (list.clientHeight - item.offsetHeight) / 2;
}
