// The page of an open match, which a person plays against bots. It polls the server for frames of
// the person's view and for the buttons of their legal actions.
"use strict";

(() => {
  const PACE_MS = 750;
  const POLL_MS = 250;
  const RETRY_MS = 1000;
  const DOUBLE_CLICK_MS = 500;
  const ALREADY_PLAYED = 409;
  const find = (id) => document.getElementById(id);
  const address = find("open-match").dataset.address;
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  let shown = 0;
  let latest = null;
  let skipping = false;
  // Nothing new appears under the pointer until this resolves, or a double click would press it.
  let settled = Promise.resolve();

  // Retries until the server answers, and returns the body. An action can safely be sent again,
  // because it carries its turn's number. If that turn is past, as in a stale tab, it is ignored.
  async function request(url, options) {
    for (;;) {
      const answer = await fetch(url, options)
        .then(async (response) => ({ response, body: await response.text() }))
        .catch(() => null);
      if (answer?.response.ok || answer?.response.status === ALREADY_PLAYED) return answer.body;
      if (answer && answer.response.status < 502) throw new Error(answer.body);
      showError(new Error("The server does not answer. Trying again…"));
      await pause(RETRY_MS);
    }
  }

  function setChoices(...children) {
    find("choices").replaceChildren(...children);
  }

  function showError(error) {
    setChoices(html("p", { class: "fault", role: "alert" }, error.message));
  }

  function show(frame, state) {
    drawBoard(find("board"), frame, state.names);
    find("caption").replaceChildren(...drawWords(frame));
    if (frame.words.length) {
      find("log").append(html("li", {}, html("div", {}, drawWords(frame))));
      scrollToItem(find("log"), find("log").lastChild);
    }
    shown += 1;
    latest = frame;
  }

  function button({ label, action, faces, sides }, state) {
    const dice = faces.map((face) => die(face, sides));
    const attributes = { class: "action", title: action, "data-action": action };
    const node = html("button", attributes, label && html("span", {}, label), dice);
    node.onclick = async () => {
      setChoices();
      settled = pause(DOUBLE_CLICK_MS);
      const body = new URLSearchParams({ turn: state.turn, action });
      await request(address, { method: "POST", body }).then(follow).catch(showError);
    };
    return node;
  }

  // Builds one level of the menu: its own buttons, and a tab for each group nested below it.
  function menu(buttons, depth, state) {
    const here = buttons.filter(({ under }) => under.length === depth);
    const deeper = buttons.filter(({ under }) => under.length > depth);
    const panel = html("div", {});
    const tabs = [...new Set(deeper.map(({ under }) => under[depth]))].map((name) => {
      const tab = html("button", { class: "tab" }, name);
      tab.onclick = () => {
        for (const each of tabs) each.setAttribute("aria-pressed", each === tab);
        const inside = deeper.filter(({ under }) => under[depth] === name);
        panel.replaceChildren(menu(inside, depth + 1, state));
      };
      return tab;
    });
    tabs[0]?.click();
    const actions = here.map((each) => button(each, state));
    return html(
      "div",
      { class: "menu" },
      tabs.length > 0 && [html("div", { class: "tabs" }, tabs), panel],
      here.length > 0 && html("div", { class: "actions" }, actions),
    );
  }

  function showSkipButton() {
    const skip = html("button", { id: "skip" }, "Skip ahead");
    settled.then(() => (skip.onclick = () => (skipping = true)));
    setChoices(skip);
  }

  async function follow() {
    let state;
    for (;;) {
      state = JSON.parse(await request(`${address}?since=${shown}`));
      if (state.buttons.length || state.ending) break;
      setChoices(html("p", { class: "quiet" }, "The bots are thinking…"));
      await pause(POLL_MS);
    }
    // After a reload, the person has already seen these frames, so skip the pauses.
    skipping = shown === 0 && state.turn > 1;
    showSkipButton();
    for (const frame of state.frames) {
      show(frame, state);
      if (!skipping && frame !== state.frames.at(-1) && shown > 1) await pause(PACE_MS);
    }
    await settled;
    if (state.ending) {
      if (latest) drawBoard(find("board"), latest, state.names, state.places);
      setChoices(html("h2", { id: "ending" }, state.ending));
      find("afterwards").hidden = false;
      find("leave").hidden = true;
      for (const link of document.querySelectorAll(".played")) link.hidden = !state.places;
    } else {
      drawBoard(find("board"), { ...latest, seat: state.seat }, state.names);
      setChoices(html("span", { class: "label" }, "Your move"), menu(state.buttons, 0, state));
      find("choices").focus({ preventScroll: true });
    }
  }

  find("leave").onsubmit = () => confirm("Leave this match? You cannot come back to it.");
  follow().catch(showError);
})();
