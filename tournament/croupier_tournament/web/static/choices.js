// Offers a person their legal actions: as cells of a grid, as cards to pick, or in a menu.
"use strict";

// Makes the board's pieces clickable, and returns the menu of the actions that are not on it.
function offerChoices(board, buttons, play) {
  const onCells = offerCells(board, buttons, play);
  const picked = buttons.filter(({ cards }) => cards.length);
  const others = buttons.filter(({ action, cards }) => !cards.length && !onCells.has(action));
  return [offerCards(board, picked, play), menu(others, 0, play)];
}

function actionButton({ label, action, faces, sides }, play) {
  const dice = faces.map((face) => die(face, sides));
  const attributes = { class: "action", title: action, "data-action": action };
  const node = html("button", attributes, label && html("span", {}, label), dice);
  node.onclick = () => play(action);
  return node;
}

// Puts a button over a piece of the board.
function cover(piece, attributes, onclick) {
  piece.removeAttribute("role");
  const node = piece.appendChild(html("button", { class: "cover", ...attributes }));
  node.onclick = onclick;
  return node;
}

function offerCells(board, buttons, play) {
  const labels = new Map(buttons.map(({ action, label }) => [action, label]));
  const offered = new Set();
  for (const cell of board.querySelectorAll("[data-cell]")) {
    const action = cell.dataset.cell;
    if (!labels.has(action)) continue;
    // Several cells may play one action, which needs only one tab stop.
    const attributes = { "aria-label": labels.get(action), tabindex: offered.has(action) ? -1 : 0 };
    cover(cell, attributes, () => play(action));
    offered.add(action);
  }
  return offered;
}

// A card is played by one click if that can mean only one action. Otherwise clicks select cards,
// and a button appears for each action that takes exactly those.
function offerCards(board, buttons, play) {
  const matches = html("div", { class: "actions" });
  const selected = new Set();
  const key = (names) => JSON.stringify([...names].sort());
  const usable = new Set(buttons.flatMap(({ cards }) => cards));
  const isOneClick = buttons.length === usable.size && buttons.every(({ cards }) => cards.length === 1);
  const toggle = (held, button) => {
    if (!selected.delete(held)) selected.add(held);
    button.setAttribute("aria-pressed", selected.has(held));
    const names = key([...selected].map((each) => each.dataset.card));
    const meant = buttons.filter(({ cards }) => key(cards) === names);
    if (isOneClick) play(meant[0].action);
    else matches.replaceChildren(...meant.map((each) => actionButton(each, play)));
  };
  for (const held of buttons.length ? board.querySelectorAll("[data-card]") : []) {
    const name = held.dataset.card;
    if (usable.has(name)) cover(held, { "aria-label": name }, ({ target }) => toggle(held, target));
    else held.classList.add("unplayable");
  }
  matches.classList.toggle("awaiting-cards", buttons.length > 0 && !isOneClick);
  return matches;
}

// Builds one level of the menu: its own buttons, and a tab for each group nested below it.
function menu(buttons, depth, play) {
  const here = buttons.filter(({ under }) => under.length === depth);
  const deeper = buttons.filter(({ under }) => under.length > depth);
  const panel = html("div", {});
  const tabs = [...new Set(deeper.map(({ under }) => under[depth]))].map((name) => {
    const tab = html("button", { class: "tab" }, name);
    tab.onclick = () => {
      for (const each of tabs) each.setAttribute("aria-pressed", each === tab);
      const inside = deeper.filter(({ under }) => under[depth] === name);
      panel.replaceChildren(menu(inside, depth + 1, play));
      if (panel.isConnected) fitBoard(document.getElementById("board"));
    };
    return tab;
  });
  tabs[0]?.click();
  return html(
    "div",
    { class: "menu" },
    here.length > 0 && html("div", { class: "actions" }, here.map((each) => actionButton(each, play))),
    tabs.length > 0 && [html("div", { class: "tabs" }, tabs), panel],
  );
}
