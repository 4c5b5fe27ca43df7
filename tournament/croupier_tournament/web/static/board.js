// Lays out a frame's parts on the board, animates what has changed, and fits it all on one screen.
"use strict";

const SPOTLIGHT_PACE = 3;
const LEAST_ZOOM = 0.6;
const MOTION_MS = 450;

// How long playback stays on a frame, given the usual time and the speed that the viewer chose.
function dwell(frame, usualMs) {
  return (usualMs * (frame.spotlight ? SPOTLIGHT_PACE : 1)) / document.getElementById("speed").value;
}

// `badges` has an optional short label for each seat, such as its place or its fault. `ending` is
// announced above the board. `moves` animates the change from the frame that was drawn before.
function drawBoard(board, frame, names, { badges = [], winners = [], ending, moves } = {}) {
  const before = moves && !matchMedia("(prefers-reduced-motion: reduce)").matches && layoutOf(board);
  const at = (seat) => frame.parts.filter((part) => part.seat === seat).map((part) => drawPart(part, names));
  const place = (name, seat) => {
    const standing = winners.includes(seat) ? " winner" : !ending && seat === frame.seat ? " acting" : "";
    const badge = badges[seat] && html("span", { class: "badge" }, badges[seat]);
    return html(
      "section",
      { class: `seat seat-${seat % SHAPES.length}${standing}` },
      html("header", {}, mark(seat, String(seat)), html("h3", {}, name), badge),
      html("div", { class: "parts" }, at(seat)),
    );
  };
  board.replaceChildren(
    ...(ending ? [html("h2", { id: "ending" }, ending)] : []),
    html("div", { class: "middle parts" }, at(null)),
    html("div", { class: "seats", "data-seats": names.length }, names.map(place)),
  );
  fitBoard(board);
  if (before) animate(board, before, frame.rolled);
}

// Shrinks the board's contents until they fit. They do not grow again unless the window does, so
// that they hold still from step to step. If they cannot fit, they scroll to the acting seat.
function fitBoard(board) {
  const screen = board.closest(".screen");
  if (!screen) {
    board.style.minHeight = `${board.getBoundingClientRect().height}px`;
    return;
  }
  screen.style.setProperty("--top", `${screen.getBoundingClientRect().top + scrollY}px`);
  const boxes = [board, ...board.querySelectorAll(".middle, .seats, pre")];
  const overflows = (box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;
  for (let zoom = zoomOf(board); zoom > LEAST_ZOOM && boxes.some(overflows); ) {
    board.style.setProperty("--zoom", (zoom = Math.max(zoom * 0.95, LEAST_ZOOM)));
  }
  const acting = board.querySelector(".acting, .winner");
  if (acting) scrollToItem(acting.parentElement, acting);
  window.onresize = () => {
    board.style.removeProperty("--zoom");
    fitBoard(board);
  };
}

function zoomOf(board) {
  return Number(getComputedStyle(board).getPropertyValue("--zoom")) || 1;
}

// Records where each piece is, and what each part shows.
function layoutOf(board) {
  const pieces = [...board.querySelectorAll("[data-piece]")];
  return {
    pieces: new Map(pieces.map((piece) => [piece.dataset.piece, piece.getBoundingClientRect()])),
    parts: new Set([...board.querySelectorAll(".part")].map(contentOf)),
  };
}

function contentOf(part) {
  const dice = [...part.querySelectorAll(".die")].map((die) => die.getAttribute("aria-label").split(",")[0]);
  return `${part.closest(".seat")?.querySelector("h3").textContent} ${part.textContent} ${dice}`;
}

function animate(board, before, rolled) {
  const timing = { duration: MOTION_MS / document.getElementById("speed").value, easing: "ease-out" };
  const from = (node, start) => node.animate([{ offset: 0, ...start }], timing);
  for (const piece of board.querySelectorAll("[data-piece]")) {
    const [was, now] = [before.pieces.get(piece.dataset.piece), piece.getBoundingClientRect()];
    const shift = was && [was.x - now.x, was.y - now.y].map((length) => length / zoomOf(board));
    if (!shift) from(piece, { translate: "0 -120%", opacity: 0 });
    else if (Math.hypot(...shift) > 1) from(piece, { translate: `${shift[0]}px ${shift[1]}px` });
  }
  const parts = [...board.querySelectorAll(".part")];
  const changed = parts.filter((part) => !before.parts.has(contentOf(part)));
  for (const part of changed) part.querySelectorAll(":scope > .row > b").forEach((b) => from(b, { scale: 1.5 }));
  if (!rolled) return;
  // A roll may give the same faces as the last one, or hidden ones, and then no part has changed.
  const hasDice = (part) => part.matches(".dice, .cup");
  const unchanged = parts.filter(hasDice).filter((part) => part.closest(".middle, .acting")).slice(0, 1);
  for (const part of changed.some(hasDice) ? changed.filter(hasDice) : unchanged) {
    part.querySelectorAll(".die").forEach((die, index) => {
      from(die, { rotate: `${index % 2 ? 270 : -270}deg`, translate: "0 -40%", scale: 0.6 });
    });
  }
}
