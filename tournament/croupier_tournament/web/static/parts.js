// Draws the parts that croupier.rules.picture defines, for any game. Strings are only ever inserted
// as text nodes, so names from bots and plugins cannot inject HTML.
"use strict";

const MAX_BOXES = 12;
const MAX_REPEATS = 100;
// For each face, the cells of a three-by-three grid that hold a pip.
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const SUITS = { c: "♣\uFE0E", d: "♦\uFE0E", h: "♥\uFE0E", s: "♠\uFE0E" };
// A circle, a square, a diamond, a hexagon, two triangles, a cross, a shield, a leaf and a house.
const SHAPES = [
  "M20 2a18 18 0 1 0 .01 0z",
  "M10 4h20q6 0 6 6v20q0 6-6 6H10q-6 0-6-6V10q0-6 6-6z",
  "M20 0l20 20-20 20L0 20z",
  "M10 3h20l10 17-10 17H10L0 20z",
  "M20 0l21 36H-1z",
  "M20 42L-1 7h42z",
  "M11 1h18v10h10v18H29v10H11V29H1V11h10z",
  "M4 3h32v19q0 11-16 18Q4 33 4 22z",
  "M3 3h17q17 0 17 17v17H20Q3 37 3 20z",
  "M20 0l19 15-7 23H8L1 15z",
];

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
  return Array.from({ length: Math.min(count, MAX_REPEATS) }, (_, index) => make(index));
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

function track({ stops, reached, seat }) {
  const stop = (name, index) => {
    const place = index + 1 === reached ? "here" : index < reached ? "passed" : "";
    const content = place === "here" ? html("span", { "data-piece": `marker ${seat} ${stops}` }, String(name)) : String(name);
    return html("li", { class: place, "aria-current": place === "here" }, content);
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

// A seat's mark: a shape and a colour of its own, so that neither alone has to tell seats apart.
function mark(seat, text = "") {
  return svg(
    "svg",
    { class: `mark seat-${seat % SHAPES.length}`, viewBox: "0 0 40 40", "aria-hidden": true },
    svg("path", { d: SHAPES[seat % SHAPES.length] }),
    svg("text", { x: 20, y: 22 }, text),
  );
}

// A null name draws a card face down. `data-piece` lets board.js follow a piece as it moves.
function card(name, marked = false) {
  if (name === null) return html("span", { class: "playing-card back" });
  const [, rank, letter] = /^(10|[2-9TJQKA])([cdhs])$/.exec(name) ?? [];
  const face = rank ? [html("b", {}, rank.replace("T", "10")), SUITS[letter]] : name;
  const looks = `playing-card ${rank ? `suit-${letter}` : "named"}${marked ? " marked" : ""}`;
  return html("span", { class: looks, role: "img", "aria-label": name, "data-piece": `card ${name}` }, face);
}

function cards({ cards: names, hidden, marked, playable }) {
  const shown = names.map((name) =>
    html("span", playable ? { "data-card": name } : {}, card(name, marked.includes(name))),
  );
  const backs = html("span", { class: "backs", role: "img", "aria-label": `${hidden} face down` });
  backs.append(...times(hidden, () => card(null)));
  return html("div", { class: "row hand" }, shown, hidden > 0 && backs);
}

function grid({ rows, actions, marked }, names) {
  const columns = Math.max(1, ...rows.map((row) => row.length));
  const cell = (row, column) => {
    const [held, action] = [rows[row][column] ?? null, actions[row]?.[column]];
    const isSeat = Number.isInteger(held) && held >= 0;
    const piece = { "data-piece": `cell ${row} ${column} ${held}` };
    const isMarked = marked.some((each) => each[0] === row && each[1] === column);
    const attributes = {
      class: `cell${isMarked ? " marked" : ""}`,
      role: "img",
      "aria-label": `row ${row + 1}, column ${column + 1}: ${isSeat ? names[held] : (held ?? "empty")}`,
      ...(action && { "data-cell": action }),
    };
    return html("div", attributes, held !== null && html("span", piece, isSeat ? mark(held) : String(held)));
  };
  const cells = html("div", { class: "cells" });
  for (const row of rows.keys()) cells.append(...times(columns, (column) => cell(row, column)));
  cells.style.setProperty("--columns", Math.min(columns, MAX_REPEATS));
  return cells;
}

function drawPart(part, names) {
  if (part.kind === "text") return html("pre", { class: "part" }, part.label);
  const body = { dice: diceRow, cup, cards, grid, track, tally }[part.kind];
  if (!body) return html("p", { class: "part words" }, part.label);
  const label = part.label && html("span", { class: "label" }, part.label);
  return html("div", { class: `part ${part.kind}` }, label, body(part, names));
}

function drawWords({ faults, words }) {
  return [
    ...faults.map((each) => html("span", { class: "fault" }, each)),
    ...words.map((each) => html("span", {}, each)),
  ];
}

function drawCaption(frame) {
  return drawWords({ ...frame, words: frame.caption ?? frame.words });
}

// Centres an item by scrolling only its list. scrollIntoView would scroll the page too.
function scrollToItem(list, item) {
  list.scrollTop = item.offsetTop - (list.clientHeight - item.offsetHeight) / 2;
}
