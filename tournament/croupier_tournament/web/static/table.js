// A match that a person plays. The server sends frames of their seat's view, and buttons.
"use strict";

(() => {
  const PACE_MS = 750;
  const POLL_MS = 250;
  const find = (id) => document.getElementById(id);
  const address = find("table").dataset.address;
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  let shown = 0;
  let latest = null;
  let hurried = false;

  async function request(url, options) {
    const response = await fetch(url, options).catch(() => {
      throw new Error("The server does not answer. Reload the page once it is back.");
    });
    if (!response.ok) throw new Error(await response.text());
    return response;
  }

  function say(...children) {
    find("choices").replaceChildren(...children);
  }

  function complain(error) {
    say(html("p", { class: "fault", role: "alert" }, error.message));
  }

  function show(frame, news) {
    drawBoard(find("board"), frame, news.names);
    find("caption").replaceChildren(...drawWords(frame));
    if (frame.words.length) {
      find("log").append(html("li", {}, html("div", {}, drawWords(frame))));
      reveal(find("log"), find("log").lastChild);
    }
    shown += 1;
    latest = frame;
  }

  function button({ label, action, faces, sides }, news) {
    const dice = faces.map((face) => die(face, sides));
    const attributes = { class: "action", title: action, "data-action": action };
    const node = html("button", attributes, label && html("span", {}, label), dice);
    node.onclick = async () => {
      say();
      const body = new URLSearchParams({ turn: news.turn, action });
      await request(address, { method: "POST", body }).then(follow).catch(complain);
    };
    return node;
  }

  // The buttons at this depth, and a row of tabs for those that lie deeper.
  function menu(buttons, depth, news) {
    const here = buttons.filter(({ under }) => under.length === depth);
    const deeper = buttons.filter(({ under }) => under.length > depth);
    const panel = html("div", {});
    const tabs = [...new Set(deeper.map(({ under }) => under[depth]))].map((name) => {
      const tab = html("button", { class: "tab" }, name);
      tab.onclick = () => {
        for (const each of tabs) each.setAttribute("aria-pressed", each === tab);
        const inside = deeper.filter(({ under }) => under[depth] === name);
        panel.replaceChildren(menu(inside, depth + 1, news));
      };
      return tab;
    });
    tabs[0]?.click();
    const actions = here.map((each) => button(each, news));
    return html(
      "div",
      { class: "menu" },
      tabs.length > 0 && [html("div", { class: "tabs" }, tabs), panel],
      here.length > 0 && html("div", { class: "actions" }, actions),
    );
  }

  function offerToSkip() {
    const skip = html("button", { id: "skip" }, "Skip ahead");
    skip.onclick = () => (hurried = true);
    say(skip);
  }

  async function follow() {
    let news;
    for (;;) {
      news = await (await request(`${address}?since=${shown}`)).json();
      if (news.buttons.length || news.ending) break;
      say(html("p", { class: "quiet" }, "The bots are thinking…"));
      await pause(POLL_MS);
    }
    // After a reload, the person has seen all of this before.
    hurried = shown === 0 && news.turn > 1;
    offerToSkip();
    for (const frame of news.frames) {
      show(frame, news);
      if (!hurried && frame !== news.frames.at(-1) && shown > 1) await pause(PACE_MS);
    }
    if (news.ending) {
      if (latest) drawBoard(find("board"), latest, news.names, news.places);
      say(html("h2", { id: "ending" }, news.ending));
      find("afterwards").hidden = false;
      find("leave").hidden = true;
      for (const link of document.querySelectorAll(".played")) link.hidden = !news.places;
    } else {
      drawBoard(find("board"), { ...latest, seat: news.seat }, news.names);
      say(html("span", { class: "label" }, "Your move"), menu(news.buttons, 0, news));
      find("choices").focus({ preventScroll: true });
    }
  }

  follow().catch(complain);
})();
